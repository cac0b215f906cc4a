"""A question on the way to a recipe has a page of its own, which leads back to where it was asked."""

import re
from collections.abc import Iterable
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import Response

from app.errors import UserError
from app.lab.recipes.doses import NoBottleError
from app.lab.recipes.questions import OpenQuestionError
from app.lab.recipes.recipe import UncheckedBasalError
from app.services.recipes.recipes import Addressed
from app.web.forms import Typed
from app.web.pages import redirect

_OURS = re.compile(r"/experiments/\d+/(recipe|rounds/\d+/pack)(\?[!-~]*)?")


def way_back(typed: Typed, otherwise: str) -> str:
    """The address to return to, which is never another site's."""
    return typed.text("then") if _OURS.fullmatch(typed.text("then")) else otherwise


def here(request: Request) -> str:
    query = urlencode([(name, value) for name, value in request.query_params.multi_items() if name != "print"])
    return request.url.path.removesuffix(".xlsx") + (f"?{query}" if query else "")


def settings_in(query: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The part of an address that names a treatment."""
    return [(name, value) for name, value in query if name.partition(".")[0] == "set"]


def addressed(typed: Typed) -> Addressed:
    """An address says `set.KEY=VALUE` for each factor. One from release 0.1.0 says `set=VALUE`."""
    by_key = {name.removeprefix("set."): typed.all(name)[0] for name in typed.values if name.startswith("set.")}
    return by_key or typed.all("set")


def setup_url(request: Request, experiment_id: int) -> str:
    query = [*settings_in(request.query_params.multi_items()), ("then", here(request))]
    return f"/experiments/{experiment_id}/recipe/setup?{urlencode(query)}"


def detour(request: Request, experiment_id: int, error: UserError | None) -> Response | None:
    """Redirect to the page that settles the error, if there is one."""
    if isinstance(error, OpenQuestionError):
        return redirect(setup_url(request, experiment_id))
    if isinstance(error, UncheckedBasalError | NoBottleError):
        path = "check" if isinstance(error, UncheckedBasalError) else "bottles"
        return redirect(f"/stocks/{path}?{urlencode({'name': error.where, 'then': here(request)})}")
    return None
