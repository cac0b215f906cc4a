"""Reports, tables, and whole experiments in and out."""

from collections.abc import Iterator
from typing import IO

from fastapi import APIRouter, Request
from fastapi.responses import Response, StreamingResponse

from app.errors import UserError
from app.services.analysis import reporting
from app.services.experiments import transfer
from app.storage.archive import SUFFIX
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
    file, name = transfer.export(lab, experiment_id)
    return StreamingResponse(_chunks(file), headers=_without_length(download(b"", name)))


def _without_length(response: Response) -> dict[str, str]:
    return {name: value for name, value in response.headers.items() if name != "content-length"}


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(2**20):
            yield chunk


@router.get("/import")
def import_form(request: Request) -> Response:
    return page(request, "import.html")


@router.post("/import")
def import_experiment(request: Request, lab: Lab, typed: Posted) -> Response:
    with typed.catching("file"):
        if not (file := typed.upload()):
            raise UserError("No file is chosen.", f"Choose one that ends in {SUFFIX}.")
        return redirect(f"/experiments/{transfer.import_(lab, file.file)}")
    return page(request, "import.html", typed)
