"""Noticing results that an experiment already has, even in a file that was saved again or has grown."""

from collections import Counter, defaultdict

from app.lab.trial import Settings, Trial

Result = tuple[Settings, str, float]


def repeated_rounds(known: Trial, new: Trial) -> list[str]:
    """The rounds whose results nearly all stand in `new` too. Known factors come first in `new`."""
    width = len(known.factors)
    offered = Counter[Result](
        (row.settings[:width], name, round(result.value, 6))
        for row in new.observations
        for name, result in row.results.items()
    )
    rounds: dict[str, Counter[Result]] = defaultdict(Counter)
    for row in known.observations:
        rounds[row.round].update((row.settings, name, round(result.value, 6)) for name, result in row.results.items())
    return [name for name, stored in rounds.items() if _same(stored, offered)]


def _same(stored: Counter[Result], offered: Counter[Result]) -> bool:
    shared = stored & offered
    # A true repeat of a small or yes-or-no round can match by chance, and a long run of varied values can't.
    varied = len({value for *_, value in shared}) >= 6
    return (varied and shared.total() >= 0.95 * stored.total()) or (stored == offered and stored.total() >= 12)
