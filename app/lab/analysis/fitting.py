"""An analysis: each response's model, scored on treatments that it has not seen."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from app import __version__
from app.core.models.base import Model, Sample
from app.core.stats.block_effects import centred
from app.core.stats.cross_validation import hold_out, on_scale
from app.core.stats.scores import Scores, range_factor, score
from app.errors import TooLittleDataError, UnsuitableModelError
from app.lab.analysis.cautions import block_cautions, design_cautions, round_cautions
from app.lab.analysis.flags import Flag, prediction_flags, replicate_flags
from app.lab.analysis.linkage import linkages, parts_of
from app.lab.analysis.method import Method, Progress, silent
from app.lab.analysis.summary import Summary, numbered, summarise
from app.lab.analysis.verdict import Verdict, judge
from app.lab.text.words import counted, listed, number
from app.lab.trial import Factor, Quantity, Response, Settings, Trial
from app.lab.trial.layout import Layout
from app.lab.trial.replicates import FEWEST_BEHIND_AN_SE, plain_means, replicates


class Assessment(BaseModel):
    """How well one model does on one response. The lists follow the summary's rows."""

    q2: float | None
    held_out_scores: Scores
    training_scores: Scores
    held_out: list[float | None]
    """Each treatment's mean prediction when held out."""
    fitted: list[float]
    range_factor: float
    fold_errors: list[float]
    """Each fold's mean squared error, or with a single split each treatment's."""

    @property
    def verdict(self) -> Verdict:
        return judge(self.q2, sum(value is not None for value in self.held_out))


class ResponseFit(Summary):
    model: str
    parts: list[int]
    """For each row, a number that it shares with those that it can be compared with free of any shift."""
    state: dict[str, Any] | None = None
    assessment: Assessment | None = None
    """Both are None where there was nothing to learn: one treatment, or equal means."""

    @property
    def q2(self) -> float | None:
        return self.assessment.q2 if self.assessment else None

    @property
    def verdict(self) -> Verdict:
        return self.assessment.verdict if self.assessment else "unreliable"


class Analysis(BaseModel):
    factors: tuple[Factor, ...]
    treatments: list[Settings]
    fits: list[ResponseFit]
    flags: list[Flag]
    cautions: list[str]
    """What bears on the answer, and is shown beside it."""
    notes: list[str]
    method: Method
    version: str = __version__

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.factors, self.treatments)

    @cached_property
    def models(self) -> dict[str, Model]:
        return {fit.name: self.method.kind(fit.name).model_validate(fit.state) for fit in self.fits if fit.state}

    @property
    def responses(self) -> list[Response]:
        return [fit.response for fit in self.fits]

    @property
    def quantities(self) -> list[Quantity]:
        return [*self.factors, *self.responses]

    def fill_observed(self, load_trial: Callable[[], Trial]) -> Self:
        """Give an analysis stored by release 0.1.0 its observed means, from the trial that it analysed."""
        if lacking := [fit for fit in self.fits if not fit.observed]:
            trial = load_trial()
            for fit in lacking:
                means = plain_means(trial, fit.name)
                fit.observed = [means[self.treatments[row]] for row in fit.rows]
        return self


def measured_layout(trial: Trial) -> Layout:
    """The treatments that have a result which counts."""
    measured = [
        settings
        for settings, rows in trial.by_treatment.items()
        if any(result.excluded is None for row in rows for result in row.results.values())
    ]
    return Layout(trial.factors, measured)


def check_comparable(trial: Trial, layout: Layout) -> None:
    """Refuse a trial in which there is nothing to choose between."""
    if len(set(layout.groups.tolist())) < len(layout.treatments):
        seen: dict[str, float] = {}
        for name, result in (pair for row in trial.observations for pair in row.results.items()):
            if result.excluded is None and seen.setdefault(name, result.value) != result.value:
                return
        flat = listed(f"{r.name} was always {number(seen[r.name])}" for r in trial.responses if r.name in seen)
        raise TooLittleDataError(
            f"No result ever varied: {flat}, which is too little to model.",
            "Check that this is the right column, or test a much wider range.",
        )
    given = listed(factor.label for factor in layout.factors if factor.given)
    found = f"one treatment for each {given}" if given else counted(len(layout.treatments), "treatment")
    raise TooLittleDataError(
        f"There are results for only {found}, which is too little to model.",
        "Test at least one more setting, and upload the results together. About ten treatments make a good start.",
    )


def fit(trial: Trial, method: Method | None = None, progress: Progress = silent) -> Analysis:
    """Train and cross-validate a model for each response."""
    method = method or Method()
    layout = measured_layout(trial)
    check_comparable(trial, layout)
    fits, flags, notes = [], [], []
    cautions = list(design_cautions(layout))
    for index, response in enumerate(trial.responses):
        found = replicates(trial, response.name)
        if not found:
            notes.append(f"{response.label} has no results, and is left out.")
            continue
        summary = summarise(response, found, layout)
        kinds = linkages(found)
        fitted = ResponseFit(
            **{field: getattr(summary, field) for field in Summary.model_fields},
            model=method.model_for(summary.name),
            parts=numbered(parts_of(kinds, [layout.treatments[row] for row in summary.rows])).tolist(),
        )
        cautions += [*block_cautions(kinds, trial.blocks, layout), *round_cautions(summary, found, layout)]
        flags += (odd := replicate_flags(summary, found, layout))
        if odd and summary.differ is False:
            # One slipped decimal can swell the spread until nothing seems to differ, which shows no such thing.
            marked = {(flag.settings, flag.value) for flag in odd}
            if summarise(response, [r for r in found if (r.settings, r.value) not in marked], layout).differ:
                fitted.differ = None
        if summary.varies:

            def tell(done: float, index: int = index, label: str = response.label) -> None:
                progress(f"Learning {label}", (index + done) / len(trial.responses))

            model, fitted.assessment = assess(summary, layout, method, method.trainer(response.name), tell)
            fitted.state = model.model_dump(mode="json")
            held_out = np.array(fitted.assessment.held_out, dtype=float)
            flags += prediction_flags(summary, found, layout, np.where(np.isnan(held_out), summary.means, held_out))
        fits.append(fitted)
    if any(result.lacks_n for row in trial.observations for result in row.results.values()):
        notes.append(f"A mean that has an SE but no n is taken to be of {FEWEST_BEHIND_AN_SE} replicates.")
    if shifted := [each.response.label for each in fits if each.shifted]:
        notes.append(
            f"The means of {listed(shifted)} allow for shifts between rounds or blocks, so they are estimates."
        )
    return Analysis(
        factors=trial.factors,
        treatments=list(layout.treatments),
        fits=fits,
        flags=flags,
        cautions=list(dict.fromkeys(cautions)),
        notes=notes,
        method=method,
    )


def assess(
    summary: Summary, layout: Layout, method: Method, trainer: Callable[[Sample], Model], tell: Callable[[float], None]
) -> tuple[Model, Assessment]:
    """Score a model on the method's folds, and train it on all the treatments."""
    sample, folds = summary.sample(layout), method.held_out(len(summary.rows))
    done = iter(range(len(folds) + 1))

    def train(part: Sample) -> Model:
        tell(next(done) / (len(folds) + 1))
        try:
            return trainer(part)
        except UnsuitableModelError as error:
            raise UnsuitableModelError(error.why, error.fix or "Choose another model.", summary.name) from error

    held = hold_out(sample, train, folds)
    model = train(sample)
    fitted = on_scale(model.predict(sample.x), sample.low, sample.high)
    if not np.isfinite([*held.predicted, *held.spread, *fitted]).all():
        raise UnsuitableModelError("The model's predictions are not finite.", "Choose another model.", summary.name)
    scores = score(sample.y[held.rows], held.predicted)
    # Telling one genotype from another is no skill at choosing a medium, so Q² is judged within given levels.
    variance = float(np.mean(centred(sample.y, layout.groups[summary.rows]) ** 2))
    times, totals = (np.bincount(held.rows, weights, len(sample.y)) for weights in (None, held.predicted))
    squares = np.split((held.predicted - sample.y[held.rows]) ** 2, np.cumsum([len(fold) for fold in folds])[:-1])
    return model, Assessment(
        q2=1 - scores.rmse**2 / variance if variance > 1e-12 * sample.y.var() else None,
        held_out_scores=scores,
        training_scores=score(sample.y, fitted),
        held_out=[total / count if count else None for total, count in zip(totals, times, strict=True)],
        fitted=fitted.tolist(),
        range_factor=range_factor(held.predicted - sample.y[held.rows], held.spread, len(set(held.rows))),
        fold_errors=[part.mean() for part in squares] if len(folds) > 1 else squares[0].tolist(),
    )
