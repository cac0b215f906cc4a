"""Every model on the same folds, and what matters most."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel

from app.core.arrays import Array
from app.core.models import MODELS
from app.core.models.base import Model, Sample
from app.core.models.explanation import Explanation, Term
from app.core.models.gp import GaussianProcess
from app.core.stats.cross_validation import hold_out
from app.core.stats.importance import GammaTest, Sensitivity, gamma_test, sensitivity
from app.core.stats.scores import beats, score
from app.errors import UserError
from app.lab.analysis.assessment import Assessment
from app.lab.analysis.fitted import Analysis, ResponseFit
from app.lab.analysis.fitting import assess
from app.lab.analysis.method import DEFAULT_MODEL, Progress, silent
from app.lab.analysis.samples import sample_of
from app.lab.text.words import listed, number
from app.lab.trial import column_letters

BASELINE = "mean"
Standing = Literal["better", "worse", "level"]


class OverallMean(Model):
    """The baseline to beat."""

    title: ClassVar[str] = "The mean, as a baseline"

    mean: float

    @classmethod
    def fit(cls, sample: Sample, seed: int = 0, parameters: Any = None) -> Self:
        return cls(mean=float(sample.y.mean()))

    def predict(self, x: Array) -> Array:
        return np.full(len(x), self.mean)


class ModelRow(BaseModel):
    response: str
    model: str
    assessment: Assessment | None = None
    failure: str = ""
    against_default: Standing | None = None
    explanation: Explanation | None = None
    seconds: float = 0.0

    @property
    def title(self) -> str:
        return MODELS.get(self.model, OverallMean).title

    @property
    def rmse(self) -> float:
        return self.assessment.held_out_scores.rmse if self.assessment else np.inf


class Importance(BaseModel):
    response: str
    sensitivities: list[Sensitivity | None] = []
    gamma: GammaTest | None = None
    failure: str = ""

    def sentence(self, analysis: Analysis, fit: ResponseFit) -> str:
        ranked = sorted(
            (
                (each.vsr, factor.label)
                for factor, each in zip(analysis.factors, self.sensitivities, strict=False)
                if each
            ),
            reverse=True,
        )
        if fit.verdict == "unreliable":
            return f"{fit.response.label} can't be predicted, so this ranking may be chance."
        if not ranked or ranked[0][0] < 1.1:
            return "No one factor stands out: the model does about as well without any one of them."
        (ratio, first), idle = ranked[0], [label for vsr, label in ranked if vsr <= 1.02]
        rest = f" It does as well without {listed(idle, 8, 'or')}." if idle else ""
        return f"{first} matters most: without it, the model's error is {number(ratio, 1)} times as large.{rest}"


def explain(analysis: Analysis, fit: ResponseFit, model: Model) -> Explanation | None:
    """The formula expects the factors in row 2, from column A."""
    columns = zip(analysis.factors, analysis.layout.labels, strict=True)
    terms = [Term(f.label, f"{column_letters(i)}2", tuple(levels)) for i, (f, levels) in enumerate(columns)]
    explanation = model.explain(terms)
    return explanation and explanation.within(fit.response.low, fit.response.high)


def own_row(analysis: Analysis, fit: ResponseFit) -> ModelRow:
    """The row of the model that the analysis itself uses, which needs no training."""
    explanation = explain(analysis, fit, analysis.models[fit.name])
    return ModelRow(response=fit.name, model=fit.model, assessment=fit.assessment, explanation=explanation)


def compare_models(analysis: Analysis, progress: Progress = silent) -> Iterator[ModelRow]:
    """The default comes first, since the others are measured against it."""
    fits = [fit for fit in analysis.fits if fit.assessment]
    names = list(dict.fromkeys([DEFAULT_MODEL, BASELINE, *MODELS]))
    defaults: dict[str, Assessment | None] = {}
    for index, (name, fit) in enumerate((name, fit) for name in names for fit in fits):

        def tell(done: float, index: int = index, name: str = name, label: str = fit.response.label) -> None:
            progress(f"Scoring {name} on {label}", (index + done) / (len(names) * len(fits)))

        row, started = ModelRow(response=fit.name, model=name), time.perf_counter()
        try:
            if name == fit.model and not _is_in_closed_form(analysis, fit):
                row = own_row(analysis, fit)
            else:
                trainer = OverallMean.fit if name == BASELINE else analysis.method.trainer(fit.name, name)
                model, row.assessment = assess(
                    fit, sample_of(fit, analysis.layout), analysis.layout, analysis.method, trainer, tell
                )
                row.explanation, row.seconds = explain(analysis, fit, model), time.perf_counter() - started
        except UserError as error:
            row.failure = error.why
        except (ArithmeticError, ValueError, MemoryError) as error:
            row.failure = f"It failed on these data ({type(error).__name__})."
        default = defaults.setdefault(fit.name, row.assessment)
        if default and row.assessment and name != DEFAULT_MODEL:
            row.against_default = _against(analysis, fit, row.assessment, default)
        yield row


def _is_in_closed_form(analysis: Analysis, fit: ResponseFit) -> bool:
    """Whether its scores came from no folds, so that it must be scored again to be set beside the others."""
    return isinstance(analysis.models[fit.name], GaussianProcess) and not analysis.method.names_its_folds


def _against(analysis: Analysis, fit: ResponseFit, ours: Assessment, default: Assessment) -> Standing:
    errors, rival = np.sqrt(ours.fold_errors), np.sqrt(default.fold_errors)
    folds = analysis.method.held_out(len(fit.rows))
    share = len(folds[0]) / len(fit.rows) if len(folds) > 1 else 0.0
    if ours.held_out_scores.rmse < default.held_out_scores.rmse:
        return "better" if beats(errors, rival, share, len(MODELS) - 1) else "level"
    return "worse" if beats(rival, errors, share, 1) else "level"


def weigh_factors(analysis: Analysis, progress: Progress = silent) -> Iterator[Importance]:
    """VSR with each response's own model, and the Gamma test, which needs none."""
    fits = [fit for fit in analysis.fits if fit.assessment]
    done = 0
    for fit in fits:

        def held_out_rmse(sample: Sample, fit: ResponseFit = fit) -> float:
            nonlocal done
            progress(f"Weighing the factors of {fit.response.label}", done / len(fits) / (len(analysis.factors) + 1))
            done += 1
            held = hold_out(sample, analysis.method.trainer(fit.name), analysis.method.held_out(len(sample.y)))
            return score(sample.y[held.rows], held.predicted).rmse

        sample = replace(sample_of(fit, analysis.layout), vessels=None)
        try:
            yield Importance(
                response=fit.name, gamma=gamma_test(sample), sensitivities=sensitivity(sample, held_out_rmse)
            )
        except UserError as error:
            yield Importance(response=fit.name, failure=error.why)
