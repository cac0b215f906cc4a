"""Files that need no database, and the health check."""

import gzip
import mimetypes
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from app.resources import STATIC
from app.services import jobs
from app.web.pages import PLOTLY_URL, Lab

router = APIRouter()
# Windows takes types from its registry, where .js is often plain text, and browsers then refuse modules.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


class Static(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=STATIC)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # Checked each time, so an upgrade shows at once.
        return response


@cache
def _plotly(zipped: bool) -> bytes:
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return gzip.compress(script, 3) if zipped else script


@router.get(PLOTLY_URL)
def plotly(request: Request) -> Response:
    zipped = "gzip" in request.headers.get("accept-encoding", "")
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    return Response(_plotly(zipped), 200, headers | ({"Content-Encoding": "gzip"} if zipped else {}), "text/javascript")


@router.get("/health")
def health(lab: Lab) -> dict[str, str]:
    jobs.check_ready(lab)
    return {"status": "ok"}
