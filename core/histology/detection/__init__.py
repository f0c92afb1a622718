"""From pixels to candidate figures and a map of the tissue."""
