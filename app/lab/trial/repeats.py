"""Recognising rows that an experiment already has, in a file that was saved again, cut short, corrected or added to."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from app.lab.trial import Measurement, Observation, RoundId
from app.lab.trial.scorings import ScoredTrial, Series

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
IN_PLACE, IN_ANY_ORDER = 0.6, 0.85
"""The shares of comparable rows that must agree. In a true repeat of a round of counts, half may by chance."""
VARIED = 6
"""So many different results don't all come again by chance."""


@dataclass(frozen=True, eq=False)
class KnownRow:
    now: Observation
    first: Observation
    """As it was first stored, before any correction."""
    removed: bool = False


@dataclass(frozen=True)
class Pair:
    known: KnownRow
    index: int
    """Its twin's place among the file's rows."""
    twin: Observation

    @property
    def news(self) -> dict[str, Measurement]:
        """The file's results that the row neither has nor was corrected from."""
        had = self.known.now.results, self.known.first.results
        return {
            name: result
            for name, result in self.twin.results.items()
            if all(name not in each or _value(each[name]) != _value(result) for each in had)
        }

    @property
    def has_new_settings(self) -> bool:
        return self.twin.settings not in (self.known.now.settings, self.known.first.settings)

    @property
    def differs(self) -> bool:
        """Whether the file would change something, and not just fill a blank."""
        return self.has_new_settings or any(name in self.known.now.results for name in self.news)

    @property
    def agrees(self) -> bool:
        return not self.differs and len(self.news) < len(self.twin.results)

    @property
    def corrected(self) -> Observation:
        now = self.known.now
        settings = self.twin.settings if self.has_new_settings else now.settings
        return replace(now, settings=settings, results=now.results | self.news)


@dataclass(frozen=True)
class Overlap:
    """The rows of a file that seem to be those of one stored round."""

    round: RoundId
    pairs: list[Pair]
    is_certain: bool
    shared: Mapping[str, str]
    """For each of the file's scorings that the round has, what the round's rows call it. "" is no scoring."""

    @property
    def agreeing(self) -> int:
        return sum(pair.agrees for pair in self.pairs)


def find_overlaps(known: Sequence[KnownRow], stored: Mapping[RoundId, Series], file: ScoredTrial) -> list[Overlap]:
    """Both have settings for the same factors, and `stored` has the known rounds' series.

    A file's row is paired at most once, and only with a row of the same scoring.
    """
    new = file.typed.observations
    groups = _grouped(range(len(new)), lambda index: new[index].round)
    overlaps = []
    for round_, rows in _grouped(known, lambda row: row.now.round).items():
        candidates = (
            _of_rounds(rows, stored.get(round_), {i: new[i] for i in group}, file.series.get(label))
            for label, group in groups.items()
            if group
        )
        if best := max(filter(None, candidates), key=lambda each: each.agreeing, default=None):
            overlaps.append(best)
            taken = {pair.index for pair in best.pairs}
            groups = {label: [index for index in group if index not in taken] for label, group in groups.items()}
    return overlaps


def _of_rounds(
    known: Sequence[KnownRow], stored: Series | None, new: Mapping[int, Observation], series: Series | None
) -> Overlap | None:
    """Compare a stored round with one of the file's, in the scorings that they share."""
    scorings = series.scorings if series else ()
    # A round that was stored with one scoring of its file has that as it was typed.
    names = stored.order if stored else {scoring.typed for scoring in scorings}
    theirs = _grouped(known, lambda row: row.now.scored if row.now.scored in names else "")
    ours = _grouped(new, lambda index: new[index].scored if series and new[index].scored in series.order else "")

    def compare(shared: Mapping[str, str]) -> Overlap | None:
        old = {row: name for name in shared.values() for row in theirs[name]}
        twins = {index: name for own, name in shared.items() for index in ours[own]}
        return _overlap(_Pairing(old, {index: new[index] for index in twins}, twins), shared)

    called = {scoring.name: scoring.name if stored else scoring.typed for scoring in scorings} | {"": ""}
    if shared := {own: name for own, name in called.items() if own in ours and name in theirs}:
        return compare(shared)
    # With no name in common, the results must tell: a header may have been retyped, or a "Week" column added.
    comparisons = filter(None, (compare({own: name}) for own in ours for name in theirs))
    for overlap in sorted(comparisons, key=lambda each: -each.agreeing):
        ((own, name),) = overlap.shared.items()
        if own not in shared and name not in shared.values():
            shared[own] = name
    return compare(shared) if shared else None


def _overlap(pairing: "_Pairing", shared: Mapping[str, str]) -> Overlap | None:
    known, new = pairing.sizes
    in_place = pairing.by_place(only_agreeing=True)
    pairing.by_results()
    pairing.by_place(only_agreeing=False)
    pairing.by_order()
    comparable = len(pairing.pairs)
    pairing.with_other_settings()

    agreeing = [pair for pair in pairing.pairs if pair.agrees]
    if not agreeing or (in_place < IN_PLACE * comparable and len(agreeing) < IN_ANY_ORDER * comparable):
        return None
    distinct = len({pairing.results(pair.twin) for pair in agreeing})
    # A control that gave nothing in two rounds is no sign of a copy.
    if 2 * len(agreeing) < min(known, new) and 2 * distinct < VARIED:
        return None
    is_identical = len(agreeing) == known == new > 1 and distinct > 1
    is_certain = is_identical or (distinct >= VARIED and len(agreeing) >= 0.75 * comparable)
    return Overlap(agreeing[0].known.now.round, pairing.pairs, is_certain, shared)


class _Pairing:
    """Pairs stored rows with a file's, by the surest sign first."""

    def __init__(
        self, known: Mapping[KnownRow, str], new: Mapping[int, Observation], scorings: Mapping[int, str]
    ) -> None:
        """`known` gives each stored row's scoring, and `scorings` that of each of the file's rows."""
        self.pairs: list[Pair] = []
        self.sizes = len(known), len(new)
        self._known_scorings, self._new_scorings = known, scorings
        self._known, self._new = dict.fromkeys(known), dict(new)
        measured = {name for row in known for name in row.now.results}
        self._responses = sorted(measured & {name for row in new.values() for name in row.results})
        labels = {row.now.vessel for row in known} & {row.vessel for row in new.values()}
        self._by_label = bool(labels - {""})
        self._known_places = dict(zip(known, self._places((row.first for row in known), known.values()), strict=True))
        self._new_places = dict(zip(new, self._places(new.values(), scorings.values()), strict=True))

    def _label(self, row: Observation) -> str:
        return row.vessel if self._by_label else ""

    def _places(self, rows: Iterable[Observation], scorings: Iterable[str]) -> Iterable[Hashable]:
        """Each row's treatment, vessel and scoring, and how many rows before it have the same."""
        counts: dict[Hashable, int] = defaultdict(int)
        for row, scoring in zip(rows, scorings, strict=True):
            key = row.settings, self._label(row), scoring
            counts[key] += 1
            yield key, counts[key]

    def results(self, row: Observation) -> Hashable:
        return tuple(_value(row.results[name]) if name in row.results else None for name in self._responses)

    def _pair(
        self, of_known: Callable[[KnownRow], Hashable], of_new: Callable[[int], Hashable], only_agreeing: bool = False
    ) -> int:
        """Pair the rows that are left, and have equal keys and the same scoring. Returns how many."""
        free = _grouped(reversed(self._new), lambda index: (self._new_scorings[index], of_new(index)))
        before = len(self.pairs)
        for row in list(self._known):
            if indices := free.get((self._known_scorings[row], of_known(row))):
                pair = Pair(row, indices[-1], self._new[indices[-1]])
                if pair.agrees or not only_agreeing:
                    self.pairs.append(pair)
                    del self._known[row], self._new[indices.pop()]
        return len(self.pairs) - before

    def by_place(self, only_agreeing: bool) -> int:
        return self._pair(self._known_places.__getitem__, self._new_places.__getitem__, only_agreeing)

    def by_results(self) -> None:
        def key(row: Observation) -> Hashable:
            return row.settings, self._label(row), self.results(row)

        self._pair(lambda row: key(row.first), lambda index: key(self._new[index]), only_agreeing=True)
        self._pair(lambda row: key(row.now), lambda index: key(self._new[index]), only_agreeing=True)

    def by_order(self) -> None:
        def key(row: Observation) -> Hashable:
            return row.settings, self._label(row)

        self._pair(lambda row: key(row.now), lambda index: key(self._new[index]))

    def with_other_settings(self) -> None:
        """The same results in the same line of the sheet: a dose that was mistyped."""

        def key(row: Observation) -> Hashable:
            return row.sheet, row.row, self._label(row), self.results(row)

        self._pair(lambda row: key(row.first), lambda index: key(self._new[index]))


def _value(result: Measurement) -> str:
    return f"{result.value:.6g}"


def _grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
