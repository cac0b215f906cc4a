"""Why a column has its role, for those reasons that later steps of the reading go by."""

from enum import Enum


class Reason(Enum):
    """The value is only for showing, and equals no text, so rewording it changes no reading."""

    CHOSEN = "you chose this"
    NAMED = "its name"
    UNNAMED = "it has no name"
    UNVARIED = "it is the same in every row"
    DERIVED = "it is worked out from other columns"
    SPLIT = "its parts are columns of their own"

    def __str__(self) -> str:
        return self.value


Why = Reason | str
"""A plain text is shown, and nothing depends on it."""
