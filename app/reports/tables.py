"""An analysis's tables, to download. Numbers stay numbers, with their units in the header."""

from collections.abc import Callable, Iterable, Sequence

from app.lab.analysis.findings import ScoringsThatCount
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.prediction import Estimate
from app.lab.recommend.goals import in_words
from app.lab.recommend.recommendation import Point
from app.lab.text.words import describe, titled
from app.lab.trial import Trial
from app.lab.trial.replicates import plain_means
from app.reports.findings import Findings
from app.sheets.write.tables import Cell, Table
from app.wording.findings import scoring_names

_YES_NO = {True: "yes", False: "no", None: "unknown"}


def _short(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.6g}")


def _estimate(estimate: Estimate | None) -> list[Cell]:
    return [_short(each) for each in (estimate.mean, estimate.low, estimate.high)] if estimate else [None] * 3


def _basis(analysis: Analysis, point: Point) -> str:
    if any(estimate.n for estimate in point.predicted.values()):
        return "the treatment's own means"
    unreliable = ", ".join(fit.response.label for fit in analysis.fits if fit.verdict == "unreliable")
    return f"estimated; unproven for {unreliable}" if unreliable and not point.tested else "estimated"


def _points(findings: Findings, first: str, points: Iterable[tuple[Cell, Point]]) -> Table:
    analysis = findings.analysis
    header = [first, *map(titled, analysis.factors)]
    header += [titled(r) + part for r in analysis.responses for part in ("", " 90% low", " 90% high")]
    rows = []
    for label, point in points:
        results = [cell for fit in analysis.fits for cell in _estimate(point.predicted.get(fit.name))]
        rest = [
            _basis(analysis, point),
            point.option,
            _YES_NO[point.tested],
            _YES_NO[point.within_tested],
            "; ".join(in_words(point.unmet, analysis.quantities)),
        ]
        estimates = (point.predicted.get(fit.name) for fit in analysis.fits)
        observed = [_short(each.observed.mean) if each and each.observed else None for each in estimates]
        rows.append([label, *point.settings, *results, *rest, *observed])
    header += ["Results are", "Option", "Tested", "Within tested ranges", "Falls short of"]
    return Table([*header, *(f"{titled(response)} observed" for response in analysis.responses)], rows)


def recommendations(findings: Findings) -> Table:
    levels = findings.result.levels
    points: list[tuple[Cell, Point]] = [(rank, pick) for level in levels for rank, pick in enumerate(level.picks, 1)]
    return _points(findings, "Rank", points + [("own choice", point) for point in findings.choices])


def front(findings: Findings) -> Table:
    points = (point for level in findings.result.levels for point in level.front)
    return _points(findings, "Front", (("overall" if point.overall else "its option's", point) for point in points))


def means(findings: Findings) -> Table:
    return treatment_means(findings.trial)


def treatment_means(trial: Trial) -> Table:
    treatments = trial.treatments()
    header, rows = [*map(titled, trial.factors)], [list[Cell](settings) for settings in treatments]
    for response in trial.responses:
        observed = plain_means(trial, response.name)
        parts = ["", " SE", " n", *([" out of"] if any(mean.total for mean in observed.values()) else [])]
        header += [response.label + part if part else titled(response) for part in parts]
        for row, mean in zip(rows, map(observed.get, treatments), strict=True):
            row += ([_short(mean.mean), _short(mean.se), mean.n, mean.total] if mean else [None] * 4)[: len(parts)]
    return Table(header, rows)


def with_scoring(table: Table, scorings: ScoringsThatCount | None) -> Table:
    """With a last column that names the scoring behind its numbers, where there was more than one."""
    if scorings is None:
        return table
    names = scoring_names(scorings)
    return table._replace(header=[*table.header, "Scoring"], rows=[[*row, names] for row in table.rows])


def verdicts(findings: Findings) -> Table:
    scores = {"rmse": "RMSE", "mae": "MAE", "mbe": "MBE", "mare": "MARE", "r2": "R²", "r": "r"}
    header = ["Response", "Treatments", "Treatments differ", "Predictions", "Model", "Held-out Q²"]
    header += [f"{side} {name}" for side in ("Held-out", "Training") for name in scores.values()]
    rows = []
    for fit in findings.analysis.fits:
        row: list[Cell] = [titled(fit.response), len(fit.rows), _YES_NO[fit.differ], fit.verdict]
        if assessment := fit.assessment:
            row += [fit.model, _short(assessment.q2)]
            row += [
                _short(getattr(side, s))
                for side in (assessment.held_out_scores, assessment.training_scores)
                for s in scores
            ]
        rows.append(row + [None] * (len(header) - len(row)))
    return Table(header, rows)


def validations(findings: Findings) -> Table:
    header = ["Validation", "Treatment", "Control", "Response", "Predicted", "90% low", "90% high", "Observed", "n"]
    header += ["Prediction held", "Difference from the control", "± for 90%", "Against the control"]
    rows: list[Sequence[Cell]] = []
    for each in findings.validations:
        analysis, plan = each.analysis, each.plan
        scored = {row.settings: row.results for row in each.outcome.treatments} if each.outcome else {}
        frozen = dict(zip(plan.treatments, plan.predictions, strict=True))
        for settings in {**scored, **frozen}:
            start = [each.name, describe(analysis.factors, settings), _YES_NO[settings in plan.controls]]
            for name, label in _responses(analysis):
                if result := scored.get(settings, {}).get(name):
                    gain = result.gain
                    against = [_short(gain.difference), _short(gain.margin), gain.finding] if gain else [None] * 3
                    seen = [_short(result.observed), result.mean.n, _YES_NO[result.held], *against]
                    rows.append([*start, label, *_estimate(result.predicted), *seen])
                else:
                    rows.append([*start, label, *_estimate(frozen.get(settings, {}).get(name)), *[None] * 6])
    return Table(header, rows)


def _responses(analysis: Analysis) -> list[tuple[str, str]]:
    return [(response.name, titled(response)) for response in analysis.responses]


TABLES: dict[str, Callable[[Findings], Table]] = {
    table.__name__: table for table in (recommendations, front, means, verdicts, validations)
}
