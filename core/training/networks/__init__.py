"""Layers and backbones, in pure Keras 3."""
