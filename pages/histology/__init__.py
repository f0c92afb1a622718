"""The histopathology page and its panels."""
