"""What a trial's design can't tell, and where its rounds disagree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from app.core.stats.scores import t_value
from app.lab.analysis.linkage import Label, Linkage
from app.lab.analysis.summary import MOST_BLOCK_LEVELS, Summary, numbered, pool
from app.lab.text.words import counted, describe, listed
from app.lab.trial import Settings
from app.lab.trial.layout import Layout
from app.lab.trial.replicates import Replicate, observed_mean

APART = "so their effects can't be told apart"


def round_name(label: str) -> str:
    return f"round {label}" if label[:1].isdigit() else label or "the unnamed round"


def design_cautions(layout: Layout) -> Iterator[str]:
    for group in np.unique(layout.groups):
        for link in (link for region in layout.regions(group).values() for link in region.links if len(link) > 1):
            names = listed(layout.factors[index].label for index in link)
            yield f"{names} always changed together, {APART}. Recommendations keep them in step."
    patterns = [numbered(column.tolist()) for column in layout.x.T]
    for (one, first), (other, second) in combinations(zip(layout.factors, patterns, strict=True), 2):
        if "category" in (one.kind, other.kind) and first.any() and np.array_equal(first, second):
            yield f"{one.label} and {other.label} always changed together, {APART}."


def block_cautions(kinds: Sequence[Linkage], blocks: Sequence[str], layout: Layout) -> Iterator[str]:
    """A round or block can be allowed for only through treatments that it shares with another."""
    for name, kind in zip(("The round", *blocks), kinds, strict=True):
        if len(kind.members) >= MOST_BLOCK_LEVELS:
            yield f"{name} has {len(kind.members):,} levels, which is too many to allow for."
        elif len(kind.parts) > (1 if kind is kinds[0] else len(kinds[0].parts)):
            tied = [
                factor.label
                for index, factor in enumerate(layout.factors)
                if np.ptp(layout.x[:, index])
                and all(len({s[index] for s in own}) == 1 for own in kind.members.values())
            ]
            lone = listed(_label_name(name, part[0], len(kinds[0].members) > 1) for part in kind.parts)
            yield (
                f"{name} and {listed(tied)} always changed together, {APART}."
                if tied
                else f"No treatment links {lone}, so a shift between them can't be told from the treatments' own "
                "effects. Repeat one treatment in each."
            )


def _label_name(block: str, label: Label, several_rounds: bool) -> str:
    if len(label) == 1:
        return round_name(label[0])
    return f"{block} {label[1] or '(blank)'}" + (f" of {round_name(label[0])}" if several_rounds else "")


def round_cautions(summary: Summary, found: Sequence[Replicate], layout: Layout) -> list[str]:
    """Name the repeated treatment that disagrees most between rounds, if that is more than chance."""
    cells = list(dict.fromkeys((r.settings, r.round) for r in found))
    if len(cells) == len(summary.rows):
        return []
    pooled = pool(found, by_round=True)
    repeats: dict[Settings, list[tuple[float, float, str]]] = defaultdict(list)
    for (settings, label), mean, weight in zip(cells, pooled.means, pooled.weights, strict=True):
        repeats[settings].append((mean, weight, label))
    ends = {settings: (min(rounds), max(rounds)) for settings, rounds in repeats.items() if len(rounds) > 1}
    comparisons = sum(len(rounds) * (len(rounds) - 1) // 2 for rounds in repeats.values())
    gaps = {}
    for settings, (low, high) in ends.items():
        # Without replicates inside a round, the only yardstick is how much the treatments differ.
        chance = np.ptp(pooled.means) / 5
        if pooled.variance is not None:
            error = np.sqrt(pooled.variance * (1 / low[1] + 1 / high[1]))
            chance = min(t_value(pooled.freedom, 1 - 0.05 / comparisons) * error, max(2 * chance, 3 * error))
        if high[0] - low[0] > chance + 1e-9:
            gaps[settings] = high[0] - low[0]
    if not gaps:
        return []
    worst = max(gaps, key=gaps.__getitem__)
    results = []
    for _, _, label in reversed(ends[worst]):
        own = [r for r in found if (r.settings, r.round) == (worst, label)]
        results.append(f"{summary.amount(observed_mean(own, summary.name).mean)} in {round_name(label)}")
    others = f" So did {counted(len(gaps) - 1, 'other treatment')}." if len(gaps) > 1 else ""
    return [
        f"{describe(layout.factors, worst)} disagreed between rounds: {summary.response.label} was "
        f"{listed(results)}.{others} Look for what else changed."
    ]
