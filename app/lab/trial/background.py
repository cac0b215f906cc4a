"""What an experiment knows beyond its trial, for reading a file that joins it."""

from dataclasses import dataclass

from app.lab.trial.subject import Constant


@dataclass(frozen=True)
class FormerName:
    """What a column was called before it was renamed, converted or removed."""

    name: str
    present: str | None
    """None if the column has been removed."""
    unit: str | None = None
    """The unit that the numbers under the former name were in."""
    ratio: float = 1.0
    """What to multiply those numbers by."""


@dataclass(frozen=True)
class Background:
    constants: tuple[Constant, ...] = ()
    former_names: tuple[FormerName, ...] = ()
    cultivar: str = ""
