"""One module a model: what `evaluate` measures, and the fixed text of its card."""
