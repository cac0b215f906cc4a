"""What is decided about one column."""

from dataclasses import dataclass

from app.lab.trial import Factor, Response
from app.sheets.read.answers import ColumnRole
from app.sheets.read.reasons import Reason, Why
from app.sheets.read.table import Field

FACTOR_ROLES: tuple[ColumnRole, ...] = ("factor", "category", "given")


@dataclass(eq=False)
class Use:
    field: Field
    role: ColumnRole | None = None
    reason: Why = ""
    known: Factor | Response | None = None
    """What it is in the experiment that the file joins."""
    block: str = ""
    """Its name as a block in that experiment."""
    is_code: bool = False
    unvaried_role: ColumnRole | None = None
    """For a setting that is the same in every row, the role that it would have if it varied."""

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def short(self) -> str:
        """The name without its unit, where that differs."""
        return "" if self.field.header.short == self.name else self.field.header.short

    @property
    def is_factor(self) -> bool:
        return self.role in FACTOR_ROLES

    @property
    def is_fixed(self) -> bool:
        """Whether a person or an earlier round has settled its role."""
        return self.reason is Reason.CHOSEN or self.known is not None or bool(self.block)

    def take(self, role: ColumnRole, reason: Why) -> None:
        self.role, self.reason = role, reason

    def hold_constant(self, reason: Why = Reason.UNVARIED) -> None:
        self.unvaried_role = self.role
        self.take("ignore", reason)


def fields_of(uses: list[Use], *roles: ColumnRole) -> list[Field]:
    return [use.field for use in uses if use.role in roles]
