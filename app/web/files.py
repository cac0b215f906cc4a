"""Reports, tables, and whole experiments in and out."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from app.errors import UserError
from app.services import reporting, transfer
from app.web.forms import Posted
from app.web.pages import Lab, download, page, redirect

router = APIRouter()


@router.get("/experiments/{experiment_id}/report")
def report(lab: Lab, experiment_id: int, analysis: int | None = None) -> Response:
    return download(*reporting.report(lab, experiment_id, analysis))


@router.get("/experiments/{experiment_id}/tables/{name}.{kind}")
def table(lab: Lab, experiment_id: int, name: str, kind: str, analysis: int | None = None) -> Response:
    return download(*reporting.table(lab, experiment_id, analysis, name, kind))


@router.get("/experiments/{experiment_id}/export")
def export(lab: Lab, experiment_id: int) -> Response:
    return download(*transfer.export(lab, experiment_id))


@router.get("/import")
def import_form(request: Request) -> Response:
    return page(request, "import.html")


@router.post("/import")
def import_experiment(request: Request, lab: Lab, typed: Posted) -> Response:
    with typed.catching("file"):
        if not (file := typed.file()):
            raise UserError("No file is chosen.", f"Choose one that ends in {transfer.SUFFIX}.")
        return redirect(f"/experiments/{transfer.import_(lab, file[0])}")
    return page(request, "import.html", typed)
