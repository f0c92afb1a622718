"""The thyroid page and its panels."""
