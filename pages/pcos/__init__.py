"""The PCOS page and its panels."""
