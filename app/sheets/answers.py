"""What a person says about a file, on the Check page or with flags. Stored beside the upload."""

from typing import Literal

from pydantic import BaseModel

from app.lab.trial import Goal

Role = Literal[
    "factor",
    "category",  # a factor whose values are labels, even where they look like numbers
    "given",
    "response",
    "block",
    "round",
    "vessel",
    "explant",
    "scoring",  # the date or week of a repeated scoring
    "se",
    "sd",
    "n",
    "total",  # what counts are out of
    "ignore",
]


class ColumnAnswer(BaseModel):
    """Each field left as None is guessed."""

    role: Role | None = None
    unit: str | None = None
    """An empty text means no unit."""
    goal: Goal | None = None
    target: float | None = None
    successes: list[str] | None = None
    """For outcomes in words: those that count as success."""


class Answers(BaseModel):
    columns: dict[str, ColumnAnswer] = {}
    """By column name."""
    only_named_factors: bool = False
    only_named_responses: bool = False
    """The command line's rule: naming one factor, or one response, leaves no other to be guessed."""
    sheets: list[str] | None = None
    header_rows: dict[str, int] = {}
    """By sheet name, counted from 1."""
    leave_out: dict[str, list[str]] = {}
    """Row filter: by column name, the values whose rows are skipped."""
    replies: dict[str, str] = {}
    """By question key."""
    codes: dict[str, dict[str, str]] = {}
    """Settings typed for bare treatment codes: by new factor's header, then by code."""
    combined: dict[str, list[str]] = {}
    """New responses such as "Clean and alive": by name, the outcome columns that must all have gone well."""
