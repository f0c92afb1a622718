"""From figures to a count, its hot spot and its score."""
