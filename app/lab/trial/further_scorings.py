"""A running workbook that has gained a scoring: its new rows continue the stored round, and don't make another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from app.lab.trial import Observation, RoundId
from app.lab.trial.repeats import Overlap
from app.lab.trial.scorings import ScoredTrial, Series, culture_key


@dataclass(frozen=True)
class Continuation:
    """What a file adds to a stored round."""

    round: RoundId
    series: Series
    """The round's, with the file's scorings."""
    added: dict[int, Observation]
    """By their place among the file's rows. Each has the id of a stored row of its culture, if there is one."""
    placed: Sequence[Observation]
    """Stored rows that belonged to no scoring, with the one that the file shows them to be from."""


def continuation(
    overlap: Overlap,
    stored: Series | None,
    rows: Mapping[int | None, Observation],
    file: ScoredTrial,
    taken: Collection[int],
) -> Continuation | None:
    """`rows` are the round's, by id. `taken` are the places of the file's rows that are spoken for."""
    label = overlap.pairs[0].twin.round
    if label not in file.series:
        return None
    series, names = _joined(stored, file.series[label], overlap.shared)
    own = {i: row for i, row in enumerate(file.typed.observations) if row.round == label and file.is_in_series(row)}
    twins = {}
    for pair in reversed(overlap.pairs):
        twin = rows[pair.known.now.id]
        twins[culture_key(pair.twin)] = twin if stored else replace(twin, explant=pair.twin.explant)
    # A culture that the round lacks in a scoring that it has is new to it, and starts a round of its own.
    strangers = {culture_key(row) for row in own.values() if row.scored in overlap.shared} - twins.keys()
    added = {}
    for index, row in own.items():
        if index not in taken and culture_key(row) not in strangers:
            like = twins.get(culture_key(row), row)
            added[index] = replace(row, round=overlap.round, scored=names[row.scored], id=like.id, explant=like.explant)
    if not added:
        return None
    return Continuation(overlap.round, series, added, [] if stored else _placed(overlap, rows, file.series[label]))


def _joined(stored: Series | None, series: Series, shared: Mapping[str, str]) -> tuple[Series, dict[str, str]]:
    """The round's series with the file's, and the name that each of the file's scorings has in it."""
    names = {name: (stored and shared.get(name)) or name for name in series.order}
    scorings = tuple(replace(scoring, name=names[scoring.name]) for scoring in series.scorings)
    renamed = Series(scorings, series.chosen and names[series.chosen], series.carry)
    return stored.merged(renamed) if stored else renamed, names


def _placed(overlap: Overlap, rows: Mapping[int | None, Observation], series: Series) -> list[Observation]:
    """A stored row that the file lacks goes with the latest scoring that the two share, unless it names another."""
    latest = max(overlap.shared, key=lambda name: series.order.get(name, -1))
    names = {typed: name for name, typed in overlap.shared.items()}
    explants = {pair.known.now.id: pair.twin.explant for pair in overlap.pairs}
    return [
        replace(row, scored=names.get(row.scored, latest), explant=explants.get(id_, "")) for id_, row in rows.items()
    ]
