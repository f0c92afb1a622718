"""The whole-ovary count, from a clip in which the probe passes through the ovary."""
