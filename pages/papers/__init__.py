"""One page for each paper."""
