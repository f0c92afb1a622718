"""Each tool as one call. `echoslide.pcos`, `mitoses` and `outline` are these, and the commands run the same code."""
