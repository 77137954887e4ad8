"""The version of ggmcat."""

__version__ = "0.2.0"
