"""Face recognition under unknown pose and light, with illumination subspaces."""

__version__ = "0.1.0"
