"""The Validation pages: choosing what to test, and how it went. Results are entered as for any round."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from app.charts.accuracy import validation_chart
from app.errors import UserError
from app.lab.trial import Settings
from app.lab.validation import advise, make_plan
from app.services import validations
from app.services.planning import rounds
from app.services.results import Overview
from app.web.forms import Asked, Posted, Typed, parse_settings
from app.web.pages import Lab, Opened, page, redirect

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
        return redirect(f"/experiments/{overview.experiment.id}/rounds/{number}")
    charts = [(fit, validation_chart(found.analysis, fit, outcome)) for fit in found.analysis.fits]
    planned = rounds.show(lab, overview.experiment.id, number)
    return page(request, "validation_result.html", overview=overview, validation=found, planned=planned, charts=charts)


@router.post("/{number}/control")
def name_control(lab: Lab, experiment_id: int, number: int, typed: Posted) -> Response:
    found = validations.validation(lab, experiment_id, number)
    if not found.outcome:
        raise UserError("This validation has no results yet.")
    validations.name_control(lab, experiment_id, number, parse_settings(typed.text("settings"), found.analysis.factors))
    return redirect(f"/experiments/{experiment_id}/validation/{number}")
