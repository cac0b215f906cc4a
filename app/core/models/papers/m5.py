"""The M5′ model tree: if-then rules that end in linear equations."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from app.core.arrays import Array
from app.core.models.base import Parameters
from app.core.models.explanation import Excel, Explanation, Notation, Plain, Term
from app.core.models.papers.m5_tree import Node, Split, grow
from app.core.models.papers.scaled import ScaledModel, at_most, library_seed
from app.core.models.papers.scaling import Scaling
from app.core.stats.folds import folds

# Quinlan's 15 comes first, and so wins a draw.
SMOOTHINGS = (15, 0, 5, 45)
TUNING_ROWS = 300


class TreeParameters(Parameters):
    smallest_leaf: int = Field(2, ge=2, le=500, title="Smallest leaf", description="The fewest treatments in a rule")
    smoothing: float | None = Field(
        None, ge=0, le=1000, title="Smoothing", description="How far each rule is drawn towards the broader ones"
    )


class ModelTree(ScaledModel):
    title: ClassVar[str] = "M5′ model tree"
    parameters: ClassVar[type[Parameters]] = TreeParameters
    fewest_treatments: ClassVar[int] = 5

    root: Node
    smoothing: float

    @classmethod
    def train(cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: TreeParameters) -> Self:
        columns, smoothing = scaling.columns, parameters.smoothing
        if smoothing is None:
            rows = at_most(TUNING_ROWS, len(y), rng)
            errors = dict.fromkeys(SMOOTHINGS, 0.0)
            for fold in folds(len(rows), library_seed(rng), parts=5, repeats=1):
                seen, unseen = np.delete(rows, fold), rows[fold]
                tree = grow(z[seen], y[seen], columns, parameters.smallest_leaf).node
                for strength in SMOOTHINGS:
                    errors[strength] += ((tree.smoothed(strength).respond(z[unseen], columns) - y[unseen]) ** 2).sum()
            smoothing = min(errors, key=errors.__getitem__)
        root = grow(z, y, columns, parameters.smallest_leaf).node.smoothed(smoothing)
        return cls(scaling=scaling, root=root, smoothing=smoothing)

    def respond(self, z: Array) -> Array:
        return self.root.respond(z, self.scaling.columns)

    def explain(self, columns: Sequence[Term]) -> Explanation:
        return Explanation.of(self._rules(self.root, Plain(columns), {}), self._formula(self.root, Excel(columns)))

    def _rules(self, node: Node, plain: Plain, conditions: dict[tuple[int, bool], str]) -> Iterator[str]:
        """Write each leaf as an if-then rule.

        `conditions` are by column and side, so that a tighter bound replaces the one before it.
        """
        if node.split is None:
            equation = f"y = {self.scaling.linear(node.plane, plain)}"
            yield f"If {' and '.join(conditions.values())}, then {equation}" if conditions else equation
            return
        for above, child in ((False, node.split.below), (True, node.split.above)):
            condition = self._condition(node.split, above, plain)
            yield from self._rules(child, plain, conditions | {(node.split.column, above): condition})

    def _formula(self, node: Node, excel: Excel) -> str:
        if node.split is None:
            return self.scaling.linear(node.plane, excel)
        above, below = self._formula(node.split.above, excel), self._formula(node.split.below, excel)
        return f"IF({self._condition(node.split, True, excel)},{above},{below})"

    def _condition(self, split: Split, above: bool, notation: Notation) -> str:
        column = self.scaling.columns[split.column]
        if column.level is not None:
            has_level = notation.has_level(column.factor, column.level)
            return has_level if above else f"not ({has_level})"
        sign = ">" if above else "≤"
        return f"{notation.amount(column.factor)} {sign} {notation.number(split.threshold, exact=True)}"
