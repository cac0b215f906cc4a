"""The Data page, and correcting a row."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from app.charts.means import means_chart
from app.errors import UserError
from app.lab.layout import Layout
from app.lab.trial import Measurement, Observation, Trial
from app.lab.words import decimals_for
from app.services import corrections, data
from app.services.corrections import Stored
from app.services.results import Overview
from app.web import pages
from app.web.forms import Posted, Typed, parse_settings
from app.web.pages import Lab, Opened, download, redirect

router = APIRouter(prefix="/experiments/{experiment_id}")


@router.get("/data")
def show(
    request: Request,
    lab: Lab,
    overview: Opened,
    response: int = 0,
    round: int = 0,
    treatment: str = "",
    page: Annotated[int, Query(ge=1)] = 1,
    means_page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    plotted = overview.columns.responses[response % len(overview.columns.responses)]
    found = data.look(lab, overview, plotted.name, means_page)
    trial, rows = found.trial, list(found.trial.observations)
    settings = parse_settings(treatment, trial.factors) if treatment else None
    if settings:
        rows = [row for row in rows if row.settings == settings]
    for name in (each.name for each in found.rounds if each.number == round):
        rows = [row for row in rows if row.round == name]
    return pages.page(
        request,
        "data.html",
        overview=overview,
        data=found,
        figure=found.plotted and means_chart(trial.factors, plotted, found.plotted),
        decimals={name: decimals_for(m.mean for m in means.values()) for name, means in found.means.items()},
        counts=Counter(row.round for row in trial.observations),
        odd={(flag.response, flag.settings, flag.value) for flag in found.flags},
        rows=rows,
        settings=settings,
        size=data.PAGE,
        query={"response": response, "round": round, "treatment": treatment, "page": page, "means_page": means_page},
    )


@router.get("/data.{kind}")
def tidy(lab: Lab, overview: Opened, kind: Literal["xlsx", "csv"]) -> Response:
    return download(data.tidy(lab, overview, kind), f"{overview.experiment.name}.{kind}")


def _form(
    request: Request, lab: Lab, overview: Overview, stored: Stored | None, typed: Typed | None = None
) -> Response:
    found = data.choices(lab, overview.experiment.id)
    labels = Layout(overview.columns.factors, found.treatments).labels
    context = {"rounds": found.rounds, "stored": stored, "labels": labels}
    return pages.page(request, "observation.html", typed, 200, overview=overview, **context)


def _read_row(typed: Typed, columns: Trial, found: data.Choices, old: Observation | None) -> Observation:
    results = {}
    for index, response in enumerate(columns.responses):
        key, name = f"r{index}", response.name
        was = old.results.get(name) if old else None
        se = typed.number(f"{key}-se", f"SE of {name}", low=0)
        n = typed.whole(f"{key}-n", f"n of {name}", 1, 100_000) or 1
        reason = typed.text(f"{key}-reason")
        if f"{key}-exclude" in typed and not reason:
            typed.errors[f"{key}-reason"] = UserError("An excluded value needs a reason.", "Say why.", name)
        # A box that was left alone keeps its exact value, even one that is off the response's scale.
        same = was and typed.text(key) == was.as_typed()
        if result := (was.value, was.total) if was and same else typed.result(key, response, name):
            excluded = reason if f"{key}-exclude" in typed else None
            results[name] = Measurement(*result, se, n, was.column if was else None, excluded)
    settings = typed.settings("f", columns.factors, "Settings", found.treatments)
    blocks = tuple(typed.text(f"b{index}") for index in range(len(columns.blocks)))
    return Observation(settings, results, blocks=blocks, vessel=typed.text("vessel"))


@router.get("/rows/new")
def new_row(request: Request, lab: Lab, overview: Opened) -> Response:
    return _form(request, lab, overview, None)


@router.post("/rows/new")
def add_row(request: Request, lab: Lab, overview: Opened, typed: Posted) -> Response:
    found = data.choices(lab, overview.experiment.id)
    row = _read_row(typed, overview.columns, found, None)
    if not typed.errors:
        with typed.catching():
            number = typed.choice("round", [each.number for each in found.rounds])
            corrections.add(lab, overview.experiment.id, number, row)
            return redirect(f"/experiments/{overview.experiment.id}/data")
    return _form(request, lab, overview, None, typed)


@router.get("/rows/{row_id}")
def edit_row(request: Request, lab: Lab, overview: Opened, row_id: int) -> Response:
    return _form(request, lab, overview, corrections.observation(lab, overview.experiment.id, row_id))


@router.post("/rows/{row_id}")
def save_row(request: Request, lab: Lab, overview: Opened, row_id: int, typed: Posted) -> Response:
    stored = corrections.observation(lab, overview.experiment.id, row_id)
    found = data.choices(lab, overview.experiment.id)
    row = None if typed.text("action") == "remove" else _read_row(typed, overview.columns, found, stored.observation)
    if not typed.errors:
        with typed.catching():
            corrections.change(lab, overview.experiment.id, row_id, typed.whole("version", "", 1, 2**31) or 0, row)
            return redirect(f"/experiments/{overview.experiment.id}/data")
    return _form(request, lab, overview, stored, typed)


@router.post("/edits/{edit_id}/undo")
def undo(lab: Lab, experiment_id: int, edit_id: int) -> Response:
    corrections.undo(lab, experiment_id, edit_id)
    return redirect(f"/experiments/{experiment_id}/data")
