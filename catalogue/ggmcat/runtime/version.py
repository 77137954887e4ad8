"""The version of ggmcat."""

__version__ = "0.1.0"
