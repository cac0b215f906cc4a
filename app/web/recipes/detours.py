"""A question on the way to a recipe has a page of its own, which leads back to where it was asked."""

import re
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import Response

from app.errors import UserError
from app.lab.recipes.doses import NoBottleError
from app.lab.recipes.questions import OpenQuestionError
from app.lab.recipes.recipe import UncheckedBasalError
from app.web.forms import Typed
from app.web.pages import redirect

_OURS = re.compile(r"/experiments/\d+/(recipe|rounds/\d+/pack)(\?[!-~]*)?")


def way_back(typed: Typed, otherwise: str) -> str:
    """Never to another site."""
    return typed.text("then") if _OURS.fullmatch(typed.text("then")) else otherwise


def here(request: Request) -> str:
    query = urlencode([(name, value) for name, value in request.query_params.multi_items() if name != "print"])
    return request.url.path.removesuffix(".xlsx") + (f"?{query}" if query else "")


def setup_url(request: Request, experiment_id: int) -> str:
    query = [*(("set", value) for value in request.query_params.getlist("set")), ("then", here(request))]
    return f"/experiments/{experiment_id}/recipe/setup?{urlencode(query)}"


def detour(request: Request, experiment_id: int, error: UserError | None) -> Response | None:
    """To the page that settles the error, if there is one."""
    if isinstance(error, OpenQuestionError):
        return redirect(setup_url(request, experiment_id))
    if isinstance(error, UncheckedBasalError | NoBottleError):
        path = "check" if isinstance(error, UncheckedBasalError) else "bottles"
        return redirect(f"/shelf/{path}?{urlencode({'name': error.where, 'then': here(request)})}")
    return None
