"""The release. It is part of the cache's version too."""

__version__ = "0.3.0"
