"""Between the services' values and the API's."""

from collections.abc import Sequence

from app.errors import UserError
from app.lab.answer import all_notes
from app.lab.documents import analysis_document, named, prediction_document, trial_document
from app.lab.trial import Factor, Measurement, Observation, Settings, Trial
from app.services.results import Overview
from app.services.uploads import Check
from app.services.validations import Validation
from app.web.api import schemas
from app.web.forms import checked_settings


def settings_of(values: schemas.Named, factors: Sequence[Factor]) -> Settings:
    names = [factor.name for factor in factors]
    try:
        if set(values) != set(names):
            raise ValueError(f"Settings need exactly these factors: {', '.join(names)}.")
        return checked_settings([values[name] for name in names], factors)
    except ValueError as error:
        raise UserError(str(error)) from None


def observation_of(row: schemas.VesselResults, columns: Trial) -> Observation:
    responses = {response.name: response for response in columns.responses}
    for name, value in row.results.items():
        if name not in responses:
            raise UserError(f'There is no response "{name}".', f"There are: {', '.join(responses)}.")
        low, high = responses[name].low, responses[name].high
        if (low is not None and value < low) or (high is not None and value > high) or abs(value) >= 1e15:
            raise UserError(f"{value:g} is off its scale.", where=name)
    results = {name: Measurement(value) for name, value in row.results.items()}
    return Observation(settings_of(row.settings, columns.factors), results, vessel=row.vessel)


def upload(checked: Check) -> schemas.Upload:
    reading = checked.reading
    return schemas.Upload(
        id=checked.upload.id,
        ready=reading.ready,
        questions=[schemas.Question(key=q.key, text=q.text, choices=q.choices) for q in reading.open_questions],
        problems=[str(problem) for problem in reading.problems],
        notes=list(reading.notes),
        **trial_document(reading.trial),
    )


def experiment(overview: Overview) -> schemas.Experiment:
    result, job = None, overview.job
    if found := overview.result:
        result = schemas.Result(
            analysis_id=found.record.analysis_id,
            stale=found.stale,
            notes=all_notes(found.analysis, found.recommendations),
            **analysis_document(found.analysis, found.recommendations),
        )
    return schemas.Experiment(
        id=overview.experiment.id,
        name=overview.experiment.name,
        goals=overview.goals,
        busy=bool(job and job.active),
        job=schemas.Job.model_validate(job, from_attributes=True) if job else None,
        result=result,
        obstacle=overview.obstacle,
    )


def validation(found: Validation) -> schemas.Validation:
    factors, plan, outcome = found.analysis.factors, found.plan, found.outcome
    treatments = [
        schemas.Validated(
            settings=named(factors, each.settings),
            is_control=each.is_control,
            finding=each.finding,
            results={
                name: schemas.Scored(
                    observed=scored.observed,
                    n=scored.n,
                    predicted=schemas.Estimate(**vars(scored.predicted)) if scored.predicted else None,
                    held=scored.held,
                    against_control=scored.gain.finding if scored.gain else None,
                )
                for name, scored in each.results.items()
            },
        )
        for each in (outcome.treatments if outcome else ())
    ]
    pairs = zip(plan.treatments, plan.predictions, strict=True)
    return schemas.Validation(
        number=found.round.number,
        name=found.round.name,
        started_on=found.round.started_on,
        vessels=plan.vessels,
        planned=[schemas.Prediction(**prediction_document(factors, *pair)) for pair in pairs],
        headline=outcome.headline if outcome else None,
        finding=outcome.finding if outcome else None,
        treatments=treatments,
    )
