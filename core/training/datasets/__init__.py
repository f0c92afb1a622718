"""Data sets on disk, and the examples drawn from them."""
