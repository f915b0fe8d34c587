"""A fast photo enhancer built on HDRnet."""

__version__ = "0.1.0"
