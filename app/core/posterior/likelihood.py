"""The vessels' likelihood, as Gaussian pseudo-observations of each batch on the standardised link scale.

It is a quasi-likelihood, linearised at the posterior mode of the batches' means: Laplace's approximation, as in
penalised quasi-likelihood (Breslow and Clayton 1993). Differences inside a batch say nothing of the surface, so they
are used up here, to learn the noise and the blocks. What remains has one row for each batch, however many vessels.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.core.arrays import Array
from app.core.posterior.batches import Batches
from app.core.posterior.data import Outcome
from app.core.posterior.hyperparameters import Hyperparameters
from app.core.posterior.link import Link

END_SHARE = 0.1
"""Added to a mean's distance from the end of its scale, as a share of the usual distance, so that zeros have noise."""
END_FREEDOM = 0.2
"""How much of its degrees of freedom count, for a batch that lies wholly at an end."""
LARGEST_POWER = 2.2
RESOLUTION = 0.01
"""No vessel is measured more finely than this share of the SD over the whole trial."""
LEAST_BATCH_SCALE = 0.03
"""However alike the vessels are, batches differ as if the vessels had this much variance on the standardised scale."""
MOST_BATCH_SCALE = 0.5
"""And at most as if they had this SD on a log or logit scale: scarce counts are noisy whatever the medium."""
LEAST_VARIANCE_FREEDOM = 4.0
"""Counts spread most where they happen to be high, so weighing each batch by its own spread would bias means down."""


@dataclass(frozen=True)
class Scale:
    """The standardised link scale under each set. Its methods take and give (sets, rows)."""

    link: Link
    centre: Array
    sd: Array

    def to_response(self, latent: Array) -> Array:
        return self.link.inverse(self.centre + self.sd * latent)

    def to_latent(self, means: Array) -> Array:
        return (self.link(means) - self.centre) / self.sd

    def slope(self, means: Array) -> Array:
        """Latent units for each unit of the response."""
        return self.link.derivative(means) / self.sd


@dataclass(frozen=True)
class Sites:
    """Pseudo-observations of the surface plus shifts. Arrays are (sets, batches) unless they say otherwise."""

    values: Array
    sampling_variance: Array
    batch_variance: Array
    shift_mean: Array
    """(sets, levels): the random effects, as far as comparisons inside batches show them."""
    shift_root: Array
    """(sets, levels, levels): a square root of their covariance."""
    log_density: Array
    """Of the differences inside each batch, plus the Jacobian that puts its mean's density in the response's unit."""
    shift_log_density: Array
    """(sets,): what integrating over the random effects adds to that."""
    log_variance: Array
    variance_information: Array
    """The log of a vessel's variance by the law, and the Fisher information that a batch's spread has about it."""


@dataclass(frozen=True)
class Likelihood:
    batches: Batches
    outcome: Outcome
    mode: Array
    """(batches,): the means at which it is linearised."""
    reference: Array
    """The observed means of the whole trial, which standardise the link scale."""
    spread: float
    """The SD between vessels over the whole trial."""

    def scale(self, sets: Hyperparameters) -> Scale:
        link = Link(self.outcome.low, self.outcome.high, sets.link_offset)
        linked = link(self.reference)
        # Means that happen to agree don't show that the surface is flatter than they could have detected.
        least = link.derivative(self.reference.mean(keepdims=True)) * self.spread / 4
        return Scale(link, linked.mean(axis=1, keepdims=True), np.maximum(linked.std(axis=1, keepdims=True), least))

    def vessel_variance(self, means: Array, sets: Hyperparameters) -> Array:
        """(sets, rows), in the response's unit: a power of the mean, or an overdispersed binomial."""
        distance, usual = self._distance_from_ends(means), self._usual_distance
        if self.batches.explants:
            variance = (1 + sets.dispersion) * (distance + self._least_binomial) / self.batches.explants
        else:
            power = LARGEST_POWER * sets.power / (1 + sets.power)
            variance = sets.dispersion * ((distance / usual + END_SHARE) / (1 + END_SHARE)) ** power
        floored: Array = variance + (self._resolution * self.spread) ** 2
        return floored

    def batch_variance(self, means: Array, sets: Hyperparameters, scale: Scale) -> Array:
        """(sets, rows): between batches of one medium, on the latent scale."""
        variance = scale.slope(means) ** 2 * self.vessel_variance(means, sets) + LEAST_BATCH_SCALE
        if self.outcome.low is not None:
            variance = 1 / (1 / variance + (scale.sd / MOST_BATCH_SCALE) ** 2)
        return sets.batch**2 * variance

    def sites(self, sets: Hyperparameters) -> Sites:
        # Slow to import, and only fitting and drawing need it.
        from scipy.special import gammaln

        batches, scale = self.batches, self.scale(sets)
        # Spread is judged at a batch's own mean. At the mode, a batch that did better than expected would seem wild,
        # and be discounted for it. One that lies wholly at an end of the scale can't spread, and says little.
        observed = np.clip(batches.means, self.outcome.low, self.outcome.high)
        expected = self.vessel_variance(observed, sets)
        at_end = self._distance_from_ends(observed) <= 1e-9 * self._usual_distance
        own = batches.degrees_of_freedom * np.where(at_end, END_FREEDOM, 1)
        shift_mean, shift_root, shift_log_density, residuals = self._shifts(sets, scale.slope(observed), expected)
        squares = (batches.squares + batches.sum_cells(batches.cell_weights * residuals**2)) / expected
        # Each batch's variance is scaled inverse chi-squared about the law (Smyth 2004), and is integrated out.
        prior = sets.variance_freedom + LEAST_VARIANCE_FREEDOM
        log_density = gammaln((prior + own) / 2) - gammaln(prior / 2) - own / 2 * np.log(prior * expected)
        log_density -= (prior + own) / 2 * np.log1p(squares / prior)
        moderated = self.vessel_variance(self.mode, sets) * (prior + squares) / (prior + own)
        slope = scale.slope(self.mode)
        return Sites(
            values=scale.to_latent(self.mode) + slope * (batches.means - self.mode),
            sampling_variance=slope**2 * moderated / batches.weights,
            batch_variance=self.batch_variance(self.mode, sets, scale),
            shift_mean=shift_mean,
            shift_root=shift_root,
            log_density=log_density + np.log(slope),
            shift_log_density=shift_log_density,
            log_variance=np.log(expected),
            variance_information=own * prior / (own + prior + 2) / 2,
        )

    def _shifts(self, sets: Hyperparameters, slope: Array, variance: Array) -> tuple[Array, Array, Array, Array]:
        """Regress the cells' deviations from their batches on the blocks, and return the residuals last."""
        batches, sd = self.batches, sets.shifts[:, self.batches.level_kinds]
        identity = np.eye(sd.shape[1])
        if len(batches.cell_batch) == len(batches):
            return np.zeros_like(sd), sd[:, None] * identity, np.zeros(len(sd)), np.zeros_like(slope)
        slope, variance = slope[:, batches.cell_batch], variance[:, batches.cell_batch]
        weighted = batches.contrasts.T * (batches.cell_weights / variance / slope**2)[:, None]
        factor = np.linalg.cholesky(weighted @ batches.contrasts + identity / sd[:, None] ** 2)
        root = np.linalg.inv(factor).mT
        mean = np.matvec(root @ root.mT, np.matvec(weighted, slope * batches.deviations))
        log_density = -((mean / sd) ** 2 / 2 + np.log(sd * factor.diagonal(axis1=1, axis2=2))).sum(axis=1)
        return mean, root, log_density, batches.deviations - mean @ batches.contrasts.T / slope

    def _distance_from_ends(self, means: Array) -> Array:
        low, high = self.outcome.low, self.outcome.high
        if low is None:
            return np.ones_like(means)
        return means - low if high is None else (means - low) * (high - means)

    @cached_property
    def _usual_distance(self) -> float:
        return float(self._distance_from_ends(self.reference).mean()) or self.spread

    @cached_property
    def _least_binomial(self) -> float:
        """None of 20 is as unsure as one of 20."""
        width = (self.outcome.high or 0.0) - (self.outcome.low or 0.0)
        return width**2 / (self.batches.explants * float(np.median(self.batches.weights)) + 3)

    @cached_property
    def _resolution(self) -> float:
        """Where nothing ever varied, the spread is itself a guess at what went unseen."""
        return RESOLUTION if varies(self.batches) else 1.0


def varies(batches: Batches) -> bool:
    return bool(_pooled_sd(batches) > 1e-12 * np.abs(batches.cell_means).max())


def overall_spread(batches: Batches, outcome: Outcome) -> float:
    """The SD between vessels over the whole trial, or where they all agree a twentieth of the response's size."""
    if varies(batches):
        return _pooled_sd(batches)
    if outcome.low is not None and outcome.high is not None:
        return (outcome.high - outcome.low) / 20
    return (abs(float(batches.means[0])) or 1.0) / 20


def _pooled_sd(batches: Batches) -> float:
    weights, means = batches.cell_weights, batches.cell_means
    between = weights @ (means - np.average(means, weights=weights)) ** 2
    return float(np.sqrt((between + batches.squares.sum()) / weights.sum()))
