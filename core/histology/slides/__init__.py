"""Long analyses: in the background, or on a cluster."""
