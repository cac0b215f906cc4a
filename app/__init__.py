"""Explant: from a tissue-culture trial to the medium to try next."""

__version__ = "0.2.0"
