"""What the lab uses now, for each given level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.lab.trial import Factor, Settings


@dataclass(frozen=True)
class ControlRow:
    """One control, as a form shows it."""

    settings: Settings
    is_shared: bool
    """It is for every given level that has no row of its own."""


@dataclass(frozen=True)
class Controls:
    given: tuple[bool, ...] = ()
    """For each factor, whether it is given."""
    own: tuple[Settings, ...] = ()
    """At most one for each given level."""
    usual: Settings | None = None
    """For a level that has none of its own: the last that the lab named. One genotype's protocol is no other's."""

    @classmethod
    def of(cls, factors: Sequence[Factor], usual: Settings | None = None) -> "Controls":
        return cls(tuple(factor.given for factor in factors), (), usual)

    @classmethod
    def from_rows(cls, factors: Sequence[Factor], rows: Sequence[ControlRow]) -> "Controls":
        usual = next((row.settings for row in rows if row.is_shared), None)
        return replace(cls.of(factors, usual), own=tuple(row.settings for row in rows if not row.is_shared))

    def rows(self, tested: Sequence[Settings]) -> list[ControlRow]:
        """As few rows as give each level of the `tested` treatments its control."""
        shared = replace(self, own=())
        special = [each for each in self.own if each != shared.at(each)]
        rows = [ControlRow(each, is_shared=False) for each in special]
        if self.usual and set(map(self._level, tested)) - set(map(self._level, special)):
            rows.insert(0, ControlRow(self.usual, is_shared=True))
        return rows

    def __bool__(self) -> bool:
        return bool(self.own or self.usual)

    def with_(self, settings: Settings, adopted: bool = False) -> "Controls":
        """With these settings as the control of their level."""
        others = tuple(each for each in self.own if self._level(each) != self._level(settings))
        return replace(self, own=(*others, settings), usual=self.usual if adopted else settings)

    def at(self, like: Settings) -> Settings | None:
        """The control for the given level that `like` is at."""
        for each in self.own:
            if self._level(each) == self._level(like):
                return each
        if self.usual is None:
            return None
        return tuple(
            level if given else usual for given, usual, level in zip(self.given, self.usual, like, strict=True)
        )

    def _level(self, settings: Settings) -> Settings:
        return tuple(value for given, value in zip(self.given, settings, strict=True) if given)
