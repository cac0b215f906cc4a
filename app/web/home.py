"""Home, the examples, and looking after experiments."""

from typing import Annotated, get_args

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from app.errors import UserError
from app.lab.trial.subject import Stage, Subject
from app.services.analysis.results import Overview
from app.services.experiments import examples, listing, subjects, uploads
from app.services.experiments.listing import Place
from app.web import pages
from app.web.forms import Posted, Typed
from app.web.pages import Described, Lab, Opened, download, redirect
from app.web.versions import seen_in

router = APIRouter()
STAGES = {"": "Not given"} | {stage: stage.capitalize() for stage in get_args(Stage)}


@router.get("/")
def home(
    request: Request, lab: Lab, search: str = "", place: Place = "active", page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    return _home(request, lab, None, search, place, page)


def _home(
    request: Request, lab: Lab, typed: Typed | None, search: str = "", place: Place = "active", page: int = 1
) -> Response:
    listed, more = listing.listing(lab, place, search, page)
    context = {"listed": listed, "more": more, "search": search, "place": place, "page": page}
    return pages.page(
        request, "home.html", typed, 200, examples=examples.CATALOGUE, unchecked=uploads.unchecked(lab), **context
    )


@router.post("/uploads")
def upload(request: Request, lab: Lab, typed: Posted) -> Response:
    file = typed.file()
    with typed.catching("file" if file or not typed.text("cells") else "cells"):
        if not file and not typed.text("cells"):
            raise UserError("No file is chosen.", "Choose a spreadsheet, or paste its cells.")
        content, name = file or (typed.shown("cells").encode(), "pasted.tsv")
        return redirect(f"/uploads/{uploads.upload(lab, content, name)}")
    return _home(request, lab, typed)


@router.get("/template.xlsx")
def template() -> Response:
    return download(uploads.template(), "Explant template.xlsx")


@router.post("/examples/{key}")
def open_example(lab: Lab, key: str) -> Response:
    return redirect(f"/experiments/{examples.open_example(lab, key)}")


def _manage(request: Request, overview: Overview, typed: Typed | None = None) -> Response:
    fields = subjects.subject_fields(overview.subject)
    return pages.page(request, "manage.html", typed, overview=overview, subject_fields=fields, stages=STAGES)


@router.get("/experiments/{experiment_id}/manage")
def manage(request: Request, overview: Described) -> Response:
    return _manage(request, overview)


@router.post("/experiments/{experiment_id}/subject")
def set_subject(request: Request, lab: Lab, overview: Opened, typed: Posted) -> Response:
    with typed.catching():
        wanted = Subject(typed.text("crop"), typed.text("cultivar"), typed.choice("stage", ["", *get_args(Stage)]))
        subjects.change(lab, overview.experiment.id, wanted, seen_in(typed))
        return redirect(f"/experiments/{overview.experiment.id}")
    return _manage(request, overview, typed)


@router.post("/experiments/{experiment_id}/manage")
def rename(request: Request, lab: Lab, overview: Opened, typed: Posted) -> Response:
    with typed.catching("name"):
        listing.rename(lab, overview.experiment.id, typed.text("name"), seen_in(typed))
        return redirect(f"/experiments/{overview.experiment.id}")
    return _manage(request, overview, typed)


@router.post("/experiments/{experiment_id}/move")
def move(lab: Lab, experiment_id: int, typed: Posted) -> Response:
    place = typed.choice("place", get_args(Place))
    listing.move(lab, experiment_id, place)
    return redirect(f"/experiments/{experiment_id}" if place == "active" else f"/?place={place}#experiments")
