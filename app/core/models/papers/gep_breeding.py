"""Chromosomes and their genetic operators (Ferreira 2001), on a whole population of (count, genes, symbols)."""

import numpy as np

from app.core.arrays import Array, Indices
from app.core.models.papers.gep_functions import FUNCTIONS, Symbol

MUTATION = 0.044
INVERSION = 0.1
ONE_POINT = 0.1
TWO_POINT = 0.3
GENE_RECOMBINATION = 0.1
GENE_TRANSPOSITION = 0.1

CONSTANTS = 40
CONSTANT_SHARE = 0.2
FUNCTION_SHARE = 0.45
# A rank's slice of the roulette wheel falls by this power, from the best chromosome to the worst.
PRESSURE = 3


class Breeder:
    """Makes and varies chromosomes.

    A symbol is its number in `alphabet`. Only a gene's head holds functions, so every gene is a whole tree.
    """

    def __init__(self, columns: int, head: int, rng: np.random.Generator) -> None:
        self.head, self.rng = head, rng
        constants = rng.uniform(-5, 5, CONSTANTS) * rng.choice([0.2, 1], CONSTANTS)
        self.alphabet: list[Symbol] = [*FUNCTIONS, *range(columns), *constants.round(2).tolist()]
        arities = np.array([function.arity for function in FUNCTIONS.values()])
        self.arities = np.pad(arities, (0, columns + CONSTANTS))
        # Only functions of two arguments can join factors, and they are few, so they are drawn more often.
        self.functions = np.repeat(np.arange(len(arities)), arities**2)
        self.columns = columns

    def random(self, count: int, genes: int) -> Indices:
        return self._draw(np.broadcast_to(np.arange(2 * self.head + 1), (count, genes, 2 * self.head + 1)))

    def lengths(self, chromosomes: Indices) -> Indices:
        """(count, genes): how many symbols of each gene are expressed."""
        lengths: Indices = ((self.arities[chromosomes] - 1).cumsum(axis=2) == -1).argmax(axis=2) + 1
        return lengths

    def breed(self, chromosomes: Indices, errors: Array) -> Indices:
        """The next generation. Its first chromosome is the best of this one, unchanged."""
        rng, (count, genes, length) = self.rng, chromosomes.shape
        # Copies rank last, or one fair equation soon fills the population and the search stalls.
        is_copy = np.ones(count, dtype=bool)
        is_copy[np.unique(errors.round(9), return_index=True)[1]] = False
        ranked = chromosomes[np.lexsort((errors, is_copy))]
        spins = rng.random((2, count)) ** (1 / (PRESSURE + 1))
        mothers, fathers = ranked[::-1][(spins * count).astype(np.intp).clip(max=count - 1)]

        chance = rng.random((5, count, 1))
        place = np.arange(genes * length)
        one, two, three = rng.integers(genes * length, size=(3, count, 1))
        swapped = (chance[0] < ONE_POINT) & (place >= one)
        swapped ^= (chance[1] < TWO_POINT) & ((place < two) != (place < three))
        swapped ^= (chance[2] < GENE_RECOMBINATION) & (place // length == rng.integers(genes, size=(count, 1)))
        children: Indices = np.where(swapped.reshape(mothers.shape), fathers, mothers)

        chosen = rng.integers(genes, size=(count,))
        starts, ends = np.sort(rng.integers(self.head + 1, size=(2, count)), axis=0)
        for row in np.flatnonzero(chance[3] < INVERSION):
            stretch = children[row, chosen[row], starts[row] : ends[row]]
            stretch[:] = stretch[::-1]
        for row in np.flatnonzero(chance[4] < GENE_TRANSPOSITION):
            gene = chosen[row]
            children[row, : gene + 1] = children[row, [gene, *range(gene)]]

        mutates = np.nonzero(rng.random(children.shape) < MUTATION)
        children[mutates] = self._draw(mutates[2])
        children[0] = ranked[0]
        return children

    def _draw(self, places: Indices) -> Indices:
        """A random symbol for each of these places in a gene."""
        is_function, is_constant, which = self.rng.random((3, *places.shape))
        leaves = np.where(is_constant < CONSTANT_SHARE, self.columns + which * CONSTANTS, which * self.columns)
        functions = self.functions[(which * len(self.functions)).astype(np.intp)]
        in_head = (places < self.head) & (is_function < FUNCTION_SHARE)
        symbols: Indices = np.where(in_head, functions, len(FUNCTIONS) + leaves.astype(np.intp))
        return symbols
