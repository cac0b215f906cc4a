"""Gene expression programming (Ferreira 2001): an equation is evolved, as a weighted sum of genes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from app.core.arrays import Array, SavedArray
from app.core.models.base import Parameters
from app.core.models.explanation import Excel, Explanation, Notation, Plain, Term
from app.core.models.papers.gep_breeding import Breeder
from app.core.models.papers.gep_functions import Interval, Symbol, bounds, express, values
from app.core.models.papers.scaled import ScaledModel, at_most
from app.core.models.papers.scaling import Scaling

EVOLVING_ROWS = 400
# A gene whose bounds are this many times as wide as its values on the treatments has a spike between them.
WILDEST = 10
# Keeps genes that are nearly alike from cancelling each other with huge weights.
RIDGE = 1e-5
# Added to the error for each symbol, so that the shorter of two equal equations wins.
SYMBOL_COST = 1e-3


class GeneParameters(Parameters):
    chromosomes: int = Field(50, ge=10, le=500, title="Chromosomes", description="How many equations compete")
    genes: int = Field(3, ge=1, le=8, title="Genes", description="How many terms an equation adds up")
    head: int = Field(8, ge=2, le=15, title="Head", description="The most functions in one gene")
    generations: int = Field(300, ge=1, le=10_000, title="Generations", description="How long the equations evolve")


class GeneExpression(ScaledModel):
    title: ClassVar[str] = "Gene expression programming"
    parameters: ClassVar[type[Parameters]] = GeneParameters
    fewest_treatments: ClassVar[int] = 6
    needs_an_amount: ClassVar[bool] = True

    genes: list[list[Symbol]]
    """The expressed part of each."""
    intercept: float
    weights: SavedArray

    @classmethod
    def train(cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: GeneParameters) -> Self:
        ratios = _ratios(scaling, z)
        ranges = list(zip(ratios.min(axis=1).tolist(), ratios.max(axis=1).tolist(), strict=True))
        rows = at_most(EVOLVING_ROWS, len(y), rng)
        genes = _evolve(np.ascontiguousarray(ratios[:, rows]), y[rows], ranges, rng, parameters) if y.any() else []
        outputs = np.array([values(gene, ratios) for gene in genes]).reshape(len(genes), len(y))
        means, spreads = outputs.mean(axis=1), outputs.std(axis=1)
        weights = _weigh(((outputs.T - means) / spreads).T[None], y)[0][0] / spreads
        return cls(scaling=scaling, genes=genes, intercept=-means @ weights, weights=weights)

    def respond(self, z: Array) -> Array:
        ratios = _ratios(self.scaling, z)
        y = np.full(len(z), self.intercept)
        for weight, gene in zip(self.weights, self.genes, strict=True):
            y += weight * values(gene, ratios)
        return y

    def explain(self, columns: Sequence[Term]) -> Explanation:
        plain = Plain(columns)
        lines = [f"y = {self._written(plain)}"]
        used = {symbol for gene in self.genes for symbol in gene if isinstance(symbol, int)}
        limits = [
            f"{column.written(plain)} from {plain.number(column.low, True)} to {plain.number(column.high, True)}"
            for index, column in enumerate(self.scaling.columns)
            if index in used and column.level is None
        ]
        if limits:
            lines.append(f"This holds for {', '.join(limits)}. Beyond a range, use its nearer end.")
        return Explanation.of(lines, self._written(Excel(columns)))

    def _written(self, notation: Notation) -> str:
        scaling, units = self.scaling, _units(self.scaling)

        def leaf(symbol: int | float) -> str:
            if isinstance(symbol, float):
                return f"({notation.number(symbol)})" if symbol < 0 else notation.number(symbol)
            column = scaling.columns[symbol]
            text = column.written(notation)
            text = notation.clip(text, column.low, column.high) if column.level is None else text
            return text if units[symbol] == 1 else f"({text}{notation.over}{notation.number(units[symbol], True)})"

        in_excel = isinstance(notation, Excel)
        genes = [
            express(gene, leaf, lambda f, *x: (f.excel if in_excel else f.plain).format(*x)) for gene in self.genes
        ]
        constant = scaling.centre + scaling.scale * self.intercept
        return notation.total(constant, zip(scaling.scale * self.weights, genes, strict=True))


def _units(scaling: Scaling) -> Array:
    return np.array([max(-column.low, column.high) for column in scaling.columns])


def _ratios(scaling: Scaling, z: Array) -> Array:
    """Doses as shares of the largest, (columns, rows). Zero stays zero, so products and ratios keep their meaning.

    Genes are known to be finite only within the ranges, so a value beyond is held at the end.
    """
    ratios: Array = (scaling.lows + scaling.spans * z.clip(0, 1)) / _units(scaling)
    return ratios.T


def _weigh(outputs: Array, y: Array) -> tuple[Array, Array]:
    """Least-squares weights and the root relative squared error, from standardised (chromosomes, genes, rows)."""
    gram = outputs @ outputs.transpose(0, 2, 1) / len(y) + RIDGE * np.eye(outputs.shape[1])
    moments = outputs @ y / len(y)
    weights = np.linalg.solve(gram, moments[:, :, None])[:, :, 0].astype(float)
    return weights, np.sqrt(np.maximum(1 - (weights * moments).sum(axis=1) / (y.var() or 1), 0))


def _standard_output(gene: list[Symbol], ratios: Array, ranges: list[Interval]) -> Array:
    """The gene's standardised values. One that is constant, or not finite and tame across the ranges, gives zeros."""
    try:
        low, high = bounds(gene, ranges)
    except ArithmeticError:
        return np.zeros(ratios.shape[1])
    # Nearly constant genes would need weights so large that a printed equation would lose its digits.
    least = max((high - low) / WILDEST, 0.01 * max(-low, high), 1e-6)
    if high - low >= least:
        output: Array = values(gene, ratios)
        if output.max() - output.min() >= least:
            centred: Array = output - output.sum() / len(output)
            centred /= float(centred @ centred / len(centred)) ** 0.5
            return centred
    return np.zeros(ratios.shape[1])


def _evolve(
    ratios: Array, y: Array, ranges: list[Interval], rng: np.random.Generator, parameters: GeneParameters
) -> list[list[Symbol]]:
    """Run the evolution, and return the expressed genes of the best chromosome."""
    breeder = Breeder(len(ratios), parameters.head, rng)

    # Most genes pass to the next generation with their expressed part unchanged.
    @lru_cache(maxsize=4096)
    def output(*codes: int) -> Array:
        return _standard_output([breeder.alphabet[code] for code in codes], ratios, ranges)

    chromosomes = breeder.random(parameters.chromosomes, parameters.genes)
    for _ in range(parameters.generations):
        lengths = breeder.lengths(chromosomes)
        whole = chromosomes.reshape(lengths.size, -1).tolist()
        genes = [gene[:length] for gene, length in zip(whole, lengths.ravel().tolist(), strict=True)]
        outputs = np.array([output(*gene) for gene in genes]).reshape(*lengths.shape, -1)
        errors = _weigh(outputs, y)[1] + SYMBOL_COST * lengths.sum(axis=1)
        chromosomes = breeder.breed(chromosomes, errors)
    first = errors.argmin() * parameters.genes
    best = dict.fromkeys(tuple(gene) for gene in genes[first : first + parameters.genes])
    return [[breeder.alphabet[code] for code in gene] for gene in best if output(*gene).any()]
