"""What a trial's design can't tell, and where its rounds disagree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from app.core.options import find_links
from app.core.scores import t_value
from app.lab.layout import Layout
from app.lab.replicates import Replicate
from app.lab.summary import MOST_BLOCK_LEVELS, Summary, numbered, pool
from app.lab.trial import Settings, Trial
from app.lab.words import counted, describe, listed

APART = "so their effects can't be told apart"


def round_name(label: str) -> str:
    return f"round {label}" if label[:1].isdigit() else label or "the unnamed round"


def design_cautions(trial: Trial, layout: Layout) -> list[str]:
    return list(dict.fromkeys([*_linked_factors(layout), *_linked_blocks(trial, layout)]))


def _linked_factors(layout: Layout) -> Iterator[str]:
    for option in layout.options:
        for group in find_links(layout.x[option.rows], option.factors):
            if len(group) > 1:
                names = listed(layout.factors[index].label for index in group)
                yield f"{names} always changed together, {APART}. Recommendations keep them in step."
    patterns = [numbered(column.tolist()) for column in layout.x.T]
    for (one, first), (other, second) in combinations(zip(layout.factors, patterns, strict=True), 2):
        if "category" in (one.kind, other.kind) and first.any() and np.array_equal(first, second):
            yield f"{one.label} and {other.label} always changed together, {APART}."


def _linked_blocks(trial: Trial, layout: Layout) -> Iterator[str]:
    """A round or block can be allowed for only through treatments that it shares with another."""
    rows = [row for row in trial.observations if row.settings in layout.rows]
    kinds = {"The round": {(row.round, row.settings) for row in rows}}
    for index, name in enumerate(trial.blocks):
        kinds[name] = {(row.blocks[index], row.settings) for row in rows if row.blocks[index]}
    for name, pairs in kinds.items():
        members: dict[str, set[Settings]] = defaultdict(set)
        for label, settings in sorted(pairs):
            members[label].add(settings)
        if len(members) >= MOST_BLOCK_LEVELS:
            yield f"{name} has {len(members):,} levels, which is too many to allow for."
            continue
        parts = _connected(members)
        if len(parts) < 2:
            continue
        tied = [
            factor.label
            for index, factor in enumerate(layout.factors)
            if np.ptp(layout.x[:, index]) and all(len({s[index] for s in group}) == 1 for group in members.values())
        ]
        if tied:
            yield f"{name} and {listed(tied)} always changed together, {APART}."
        else:
            lone = [round_name(part[0]) if name == "The round" else f"{name} {part[0]}" for part in parts]
            yield (
                f"No treatment links {listed(lone)}, so a shift between them can't be told from the treatments' "
                "own effects. Repeat one treatment in each."
            )


def _connected(members: dict[str, set[Settings]]) -> list[list[str]]:
    parts: list[tuple[list[str], set[Settings]]] = []
    for label, treatments in members.items():
        joined = [part for part in parts if not part[1].isdisjoint(treatments)]
        parts = [part for part in parts if part[1].isdisjoint(treatments)]
        labels = [name for names, _ in joined for name in names]
        parts.append(([*labels, label], treatments.union(*(shared for _, shared in joined))))
    return sorted(labels for labels, _ in parts)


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
        chance = np.ptp(pooled.means) / 3
        if pooled.variance is not None:
            error = np.sqrt(pooled.variance * (1 / low[1] + 1 / high[1]))
            chance = min(t_value(pooled.freedom, 1 - 0.05 / comparisons) * error, max(chance, 3 * error))
        if high[0] - low[0] > chance + 1e-9:
            gaps[settings] = high[0] - low[0]
    if not gaps:
        return []
    worst = max(gaps, key=gaps.__getitem__)
    low, high = ends[worst]
    others = f" So did {counted(len(gaps) - 1, 'other treatment')}." if len(gaps) > 1 else ""
    return [
        f"{describe(layout.factors, worst)} disagreed between rounds: {summary.response.label} was "
        f"{summary.amount(high[0])} in {round_name(high[2])} and {summary.amount(low[0])} in {round_name(low[2])}."
        f"{others} Look for what else changed."
    ]
