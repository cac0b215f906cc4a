"""The units that `layouts` asks about. They live in `app.lab.chemistry.units`."""

from app.lab.chemistry.units import DOSES, dimension, usual

__all__ = ["DOSES", "dimension", "usual"]
