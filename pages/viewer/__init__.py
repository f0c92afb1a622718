"""The image viewer, and the addresses of what it shows."""
