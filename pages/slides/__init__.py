"""The whole-slide page and its panels."""
