"""The Validation pages: choosing what to test, entering results, and how it went."""

from datetime import date

from fastapi import APIRouter, Request
from fastapi.responses import Response

from app.charts.accuracy import validation_chart
from app.errors import UserError
from app.lab.trial import Measurement, Observation, Settings
from app.lab.validation import advise, make_plan
from app.lab.words import describe
from app.services import validations
from app.services.planning import rounds
from app.services.results import Overview
from app.services.validations import Validation
from app.web.forms import Asked, Posted, Typed, parse_settings
from app.web.pages import Lab, Opened, download, page, redirect

router = APIRouter(prefix="/experiments/{experiment_id}/validation")
MOST_VESSELS = 100


@router.get("")
def listing(request: Request, lab: Lab, overview: Opened) -> Response:
    found = validations.listing(lab, overview.experiment.id)
    if not found and overview.result:
        return redirect(f"/experiments/{overview.experiment.id}/validation/new")
    return page(request, "validations.html", overview=overview, validations=found)


def _choices(typed: Typed, overview: Overview) -> tuple[list[Settings], Settings | None]:
    """The ticked treatments and the control: as the form says, or by default the picks and the present treatment."""
    result = overview.analysed
    analysis = result.analysis
    chosen = [parse_settings(text, analysis.factors) for text in typed.all("chosen")]
    if "record" in typed:
        wanted = "with-control" in typed
        return chosen, typed.settings("control", analysis.factors, "Control", analysis.treatments) if wanted else None
    chosen = chosen or [settings for level in result.recommendations.levels for settings in result.to_validate(level)]
    return chosen, validations.present_treatment(overview, analysis, chosen)


@router.get("/new")
def new(request: Request, overview: Opened, typed: Asked) -> Response:
    return _new(request, overview, typed)


def _new(request: Request, overview: Overview, typed: Typed) -> Response:
    if not (result := overview.result):
        return page(request, "validation_new.html", overview=overview)
    chosen, control = _choices(typed, overview)
    advice = None
    if chosen and not any(name.startswith("control") for name in typed.errors):
        advice = advise(result.analysis, make_plan(result.analysis, result.recommendations, chosen, control, 0))
    return page(
        request,
        "validation_new.html",
        typed if "record" in typed else None,
        overview=overview,
        offered=validations.offered(result, chosen),
        chosen=chosen,
        control=control or validations.present_treatment(overview, result.analysis, chosen),
        advice=advice,
    )


@router.post("/new")
def plan(request: Request, lab: Lab, overview: Opened, typed: Posted) -> Response:
    chosen, control = _choices(typed, overview)
    vessels = typed.whole("vessels", "Vessels", 1, MOST_VESSELS)
    if typed.text("action") == "start" and not typed.errors:
        with typed.catching():
            record = typed.whole("record", "", 1, 2**31) or 0
            number = validations.plan(lab, overview.experiment.id, record, chosen, control, vessels)
            return redirect(f"/experiments/{overview.experiment.id}/validation/{number}")
    return _new(request, overview, typed)


@router.get("/{number}")
def show(request: Request, lab: Lab, overview: Opened, number: int) -> Response:
    found = validations.validation(lab, overview.experiment.id, number)
    if not (outcome := found.outcome):
        return page(request, "validation_entry.html", overview=overview, validation=found, extra=0)
    charts = [(fit, validation_chart(found.analysis, fit, outcome)) for fit in found.analysis.fits]
    return page(request, "validation_result.html", overview=overview, validation=found, charts=charts)


@router.post("/{number}")
def record(request: Request, lab: Lab, overview: Opened, number: int, typed: Posted) -> Response:
    found = validations.validation(lab, overview.experiment.id, number)
    extra = typed.whole("extra", "", 0, 1000) or 0
    if typed.text("action") == "more":
        extra += 2
    else:
        rows, used = _read_results(typed, overview, found, extra)
        if not typed.errors:
            with typed.catching():
                validations.record(lab, overview.experiment.id, number, rows, used)
                return redirect(f"/experiments/{overview.experiment.id}/validation/{number}")
    return page(request, "validation_entry.html", typed, overview=overview, validation=found, extra=extra)


def _read_results(
    typed: Typed, overview: Overview, found: Validation, extra: int
) -> tuple[list[Observation], list[Settings]]:
    factors, rows, used = overview.columns.factors, [], []
    for index, planned in enumerate(found.treatments):
        name = describe(factors, planned)
        used.append(typed.settings(f"t{index}", factors, name, [*found.analysis.treatments, *found.treatments]))
        for vessel, code in enumerate(found.codes(planned, extra)):
            results = {}
            for column, response in enumerate(overview.columns.responses):
                where = f"{name}, vessel {code}, {response.name}"
                if result := typed.result(f"t{index}-v{vessel}-r{column}", response, where):
                    results[response.name] = Measurement(*result)
            if results:
                rows.append(Observation(used[-1], results, vessel=code, scored=date.today().isoformat()))
    return rows, used


@router.get("/{number}/sheet.xlsx")
def scoring_sheet(lab: Lab, overview: Opened, number: int) -> Response:
    name, content = rounds.scoring_sheet(lab, overview.experiment.id, number)
    return download(content, name)


@router.post("/{number}/control")
def name_control(lab: Lab, experiment_id: int, number: int, typed: Posted) -> Response:
    found = validations.validation(lab, experiment_id, number)
    if not found.outcome:
        raise UserError("This validation has no results yet.")
    validations.name_control(lab, experiment_id, number, parse_settings(typed.text("settings"), found.analysis.factors))
    return redirect(f"/experiments/{experiment_id}/validation/{number}")


@router.post("/{number}/abandon")
def abandon(lab: Lab, experiment_id: int, number: int) -> Response:
    validations.abandon(lab, experiment_id, number)
    return redirect(f"/experiments/{experiment_id}/validation")
