"""The page of a planned round or a validation: setting it up, and scoring it in the grid or by its sheet."""

import json
from datetime import date
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, Response

from app.errors import UserError
from app.lab.layout import Layout
from app.lab.planning.suggestion import ROLES
from app.lab.trial import Measurement, Settings
from app.services import results
from app.services.planning import rounds, scoring
from app.services.planning.planned import Planned
from app.services.planning.scoring import Entries, Then
from app.services.results import Overview
from app.web.forms import Posted, Typed
from app.web.pages import Lab, Opened, download, page, redirect

router = APIRouter(prefix="/experiments/{experiment_id}/rounds/{number}")
CAUSES = ("Contaminated", "Died", "Dried out", "Broken or spilt", "Mislabelled", "Other")
ACTIONS: tuple[Then, ...] = ("save", "analyse", "finish")


def _address(experiment_id: int, number: int) -> str:
    return f"/experiments/{experiment_id}/rounds/{number}"


def _cells(planned: Planned) -> dict[str, dict[str, str]]:
    """What each vessel's boxes hold, by their names."""
    cells, scored = {}, planned.scored
    for vessel in planned.vessels:
        results = scored[vessel.code].results if vessel.code in scored else {}
        cells[vessel.code] = {
            f"v{vessel.position}-r{column}": results[response.name].as_typed() if response.name in results else ""
            for column, response in enumerate(planned.columns.responses)
        } | {f"v{vessel.position}-lost": planned.lost.get(vessel.code, "")}
    return cells


def _known(overview: Overview, planned: Planned) -> list[Settings]:
    """Treatments whose levels are offered, and lend their spelling."""
    tested = overview.result.analysis.treatments if overview.result else []
    return [*planned.made, *planned.made.values(), *(s for s in tested if len(s) == len(planned.columns.factors))]


def _show(
    request: Request, lab: Lab, overview: Overview, planned: Planned, typed: Typed | None = None, amending: int = 0
) -> Response:
    context: dict[str, Any] = {"planned": planned, "cells": _cells(planned), "dates": rounds.usual_dates(planned.round)}
    if amending in planned.treatments:
        context |= {"amending": amending, "labels": Layout(planned.columns.factors, _known(overview, planned)).labels}
    if planned.round.analysis_id:
        context["frozen"] = results.analysis(lab, planned.round.analysis_id)
    return page(request, "planning/round.html", typed, overview=overview, causes=CAUSES, roles=ROLES, **context)


@router.get("")
def show(request: Request, lab: Lab, overview: Opened, number: int, change: int = 0) -> Response:
    return _show(request, lab, overview, rounds.show(lab, overview.experiment.id, number), None, change)


def _entries(typed: Typed, planned: Planned) -> Entries:
    """The boxes that were sent, and differ from what the page showed."""
    entries = Entries()
    for vessel in planned.vessels:
        key = f"v{vessel.position}"
        try:
            was = dict(json.loads(typed.text(f"{key}-was") or "{}"))
        except (ValueError, TypeError):
            was = {}
        for column, response in enumerate(planned.columns.responses):
            if (name := f"{key}-r{column}") in typed and typed.text(name) != was.get(name):
                result = typed.result(name, response, f"Vessel {vessel.code}, {response.name}")
                if name not in typed.errors:
                    entries.results.setdefault(vessel.code, {})[response.name] = result and Measurement(*result)
                    if name in was:
                        entries.seen[vessel.code, response.name] = str(was[name])
        if (name := f"{key}-lost") in typed and typed.text(name) != was.get(name):
            entries.lost[vessel.code] = typed.text(name)
    return entries


def _enter(lab: Lab, experiment_id: int, number: int, typed: Typed, then: Then) -> Planned:
    planned = rounds.show(lab, experiment_id, number)
    entries = _entries(typed, planned)
    with typed.catching():
        planned = scoring.enter(lab, experiment_id, number, entries, "save" if typed.errors else then)
    positions = {vessel.code: vessel.position for vessel in planned.vessels}
    columns = [response.name for response in planned.columns.responses]
    for (code, name), stored in entries.overtaken.items():
        why = f"Someone else has just made this {stored or 'empty'}."
        error = UserError(why, "Enter yours again to replace that.", f"Vessel {code}, {name}")
        typed.errors[f"v{positions[code]}-r{columns.index(name)}"] = error
    return planned


@router.post("/results")
def enter(request: Request, lab: Lab, overview: Opened, number: int, typed: Posted) -> Response:
    """The whole grid. The right boxes are stored even if others are wrong."""
    id_, action = overview.experiment.id, typed.choice("action", ACTIONS, "save")
    planned = _enter(lab, id_, number, typed, action)
    if not typed.errors:
        answer = f"/experiments/{id_}" + (f"/validation/{number}" if planned.round.kind == "validation" else "")
        return redirect(f"{_address(id_, number)}#grid" if action == "save" else answer)
    # A refusal of the whole form stored nothing, so all that was typed is shown again.
    return _show(request, lab, overview, planned, typed if "" in typed.errors else typed.only_errors())


@router.post("/box")
def enter_one(lab: Lab, experiment_id: int, number: int, typed: Posted) -> Response:
    """What the grid sends as one types."""
    planned = _enter(lab, experiment_id, number, typed, "save")
    held = {name: text for row in _cells(planned).values() for name, text in row.items() if name in typed}
    return JSONResponse({"tally": planned.tally, "held": held, "error": " ".join(map(str, typed.errors.values()))})


@router.post("/treatments/{treatment}")
def amend(request: Request, lab: Lab, overview: Opened, number: int, treatment: int, typed: Posted) -> Response:
    """A treatment was made with other settings, or in one more vessel."""
    id_ = overview.experiment.id
    if typed.text("action") == "vessel":
        rounds.add_vessel(lab, id_, number, treatment)
        return redirect(f"{_address(id_, number)}#grid")
    planned = rounds.show(lab, id_, number)
    used = typed.settings("made", planned.columns.factors, f"Treatment {treatment}", _known(overview, planned))
    if not typed.errors:
        with typed.catching():
            scoring.made_with(lab, id_, number, treatment, used)
            return redirect(_address(id_, number))
    return _show(request, lab, overview, planned, typed, treatment)


@router.post("/upload")
def upload(request: Request, lab: Lab, overview: Opened, number: int, typed: Posted) -> Response:
    id_ = overview.experiment.id
    with typed.catching("file"):
        if not (file := typed.file()):
            raise UserError("No file is chosen.", "Choose the scoring sheet.")
        to_check = scoring.upload(lab, id_, number, *file)
        return redirect(f"/uploads/{to_check}" if to_check else _address(id_, number))
    return _show(request, lab, overview, rounds.show(lab, id_, number), typed)


@router.post("/dates")
def set_up(request: Request, lab: Lab, overview: Opened, number: int, typed: Posted) -> Response:
    dates = []
    for name, label in (("started", "Set up on"), ("due", "Scoring due")):
        try:
            dates.append(date.fromisoformat(typed.text(name)))
        except ValueError:
            typed.errors[name] = UserError("This is not a date.", f"Type it as {date.today()}.", label)
    if not typed.errors:
        with typed.catching("due"):
            rounds.set_up(lab, overview.experiment.id, number, dates[0], dates[1])
            return redirect(_address(overview.experiment.id, number))
    return _show(request, lab, overview, rounds.show(lab, overview.experiment.id, number), typed)


@router.get("/sheet.xlsx")
def scoring_sheet(lab: Lab, experiment_id: int, number: int) -> Response:
    name, content = rounds.scoring_sheet(lab, experiment_id, number)
    return download(content, name)


@router.post("/abandon")
def abandon(lab: Lab, experiment_id: int, number: int) -> Response:
    kind = rounds.abandon(lab, experiment_id, number).kind
    return redirect(f"/experiments/{experiment_id}/{'validation' if kind == 'validation' else 'next'}")
