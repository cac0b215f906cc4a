"""The web app. A route reads the request, calls one service, and answers."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from app.errors import ConflictError, NotFoundError, UserError
from app.lab.capacity import file_too_large
from app.services.workspace import Workspace
from app.web import answers, assets, bench, check, data, explore, home, jobs, models, planning, validation
from app.web.guard import MAX_BODY, Guard
from app.web.pages import page


def create_app(workspace: Workspace) -> FastAPI:
    app = FastAPI(title="Explant", openapi_url=None)
    app.state.workspace = workspace
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    app.add_middleware(Guard)
    for part in (assets, home, check, jobs, answers, models, explore, data, validation, planning, bench):
        app.include_router(part.router)
    app.mount("/static", assets.Static())
    for kind in (UserError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _error_page)
    return app


def _error_page(request: Request, error: Exception) -> Response:
    status, title = 500, "Something went wrong"
    words = "This is a fault in Explant, and its log has the details. Nothing that was already stored is lost."
    if isinstance(error, UserError):
        status = 404 if isinstance(error, NotFoundError) else 409 if isinstance(error, ConflictError) else 422
        words = str(error)
    elif isinstance(error, HTTPException):
        status = error.status_code
        words = {404: "There is nothing at this address.", 413: str(file_too_large())}.get(status, error.detail)
    elif isinstance(error, RequestValidationError):
        status, words = 404, "This address isn't one that Explant made."
    if status < 500:
        title = "Not found" if status == 404 else "That didn't work"
    return page(request, "error.html", status=status, title=title, error=words)
