"""What the lab uses now, for each given level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.lab.trial import Factor, Settings
from app.lab.trial.treatment import Treatment


@dataclass(frozen=True)
class ControlRow:
    """One control, as a form shows it."""

    settings: Settings
    is_shared: bool
    """It is for every given level that has no row of its own."""


@dataclass(frozen=True)
class Controls:
    """The lab's controls. They are kept as treatments, and asked for and given as rows beside `factors`."""

    factors: tuple[Factor, ...] = ()
    own: tuple[Treatment, ...] = ()
    """At most one for each given level."""
    usual: Treatment | None = None
    """For a level that has none of its own: the last that the lab named. One genotype's protocol is no other's."""
    protocols: tuple[Treatment, ...] = ()
    """Those that were adopted after a validation."""

    @classmethod
    def of(cls, factors: Sequence[Factor], usual: Settings | None = None) -> "Controls":
        return cls(tuple(factors), (), None if usual is None else Treatment.of(factors, usual))

    @classmethod
    def from_rows(cls, factors: Sequence[Factor], rows: Sequence[ControlRow]) -> "Controls":
        usual = next((row.settings for row in rows if row.is_shared), None)
        own = tuple(Treatment.of(factors, row.settings) for row in rows if not row.is_shared)
        return replace(cls.of(factors, usual), own=own)

    def rows(self, tested: Sequence[Settings]) -> list[ControlRow]:
        """As few rows as give each level of the `tested` treatments its control."""
        shared = replace(self, own=())
        special = [each for each in (own.row(self.factors) for own in self.own) if each != shared.at(each)]
        rows = [ControlRow(each, is_shared=False) for each in special]
        if self.usual and set(map(self._level, tested)) - set(map(self._level, special)):
            rows.insert(0, ControlRow(self.usual.row(self.factors), is_shared=True))
        return rows

    def __bool__(self) -> bool:
        return bool(self.own or self.usual)

    def with_(self, control: Treatment, adopted: bool = False) -> "Controls":
        """With this treatment as the control of its level."""
        level = self._level(control.row(self.factors))
        others = tuple(each for each in self.own if self._level(each.row(self.factors)) != level)
        if adopted:
            return replace(self, own=(*others, control), protocols=(*self.protocols, control))
        return replace(self, own=(*others, control), usual=control)

    def is_protocol(self, settings: Settings) -> bool:
        return any(each.row(self.factors) == settings for each in self.protocols)

    def at(self, like: Settings) -> Settings | None:
        """The control for the given level that `like` is at."""
        if not self:
            return None
        level = self._level(like)
        for each in self.own:
            if self._level(each.row(self.factors)) == level:
                return each.row(self.factors)
        return None if self.usual is None else (self.usual | level).row(self.factors)

    def _level(self, settings: Settings) -> Treatment:
        return Treatment((f.key, value) for f, value in zip(self.factors, settings, strict=True) if f.given)
