"""The version of ggmcat."""

__version__ = "0.3.0"
