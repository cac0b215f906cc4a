"""The Stocks page, and a form for each kind of entry."""

from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import Response

from app.lab.recipes import doses, stock_editing
from app.lab.recipes.media import built_in_groups, built_in_media
from app.lab.recipes.premixes import powder_g_per_l
from app.lab.recipes.stocks import Section
from app.services.recipes import stock_keeping
from app.web.forms import Asked, Posted, Typed
from app.web.pages import Lab, download, page, redirect
from app.web.recipes import choices
from app.web.recipes.detours import way_back
from app.web.recipes.items import READERS
from app.web.versions import seen_in

router = APIRouter(prefix="/stocks")


def _overview(request: Request, lab: Lab, typed: Typed | None = None) -> Response:
    built_in = {"media": [each.name for each in built_in_media()], "groups": [each.name for each in built_in_groups()]}
    words: dict[str, Any] = {
        "choices": choices,
        "built_in": built_in,
        "title_of": stock_editing.title,
        "limit_fields": stock_keeping.limit_fields,
        "hydrate_fields": stock_keeping.hydrate_fields,
        "is_powder": doses.is_powder,
    }
    return page(request, "recipes/stocks.html", typed, inventory=stock_keeping.inventory(lab), **words)


@router.get("")
def overview(request: Request, lab: Lab) -> Response:
    return _overview(request, lab)


@router.get("/download")
def as_file(lab: Lab) -> Response:
    return download(stock_keeping.inventory(lab).model_dump_json(indent=1, exclude={"removed"}).encode(), "stocks.json")


@router.post("/limits")
def set_limits(request: Request, lab: Lab, typed: Posted) -> Response:
    mg = typed.number("smallest-mg", "Smallest mass", 0.01, 10_000, required=True)
    ul = typed.number("smallest-ul", "Smallest volume", 0.1, 10_000, required=True)
    if not typed.errors:
        with typed.catching():
            stock_keeping.set_limits(lab, stock_keeping.limit_fields(mg, ul), seen_in(typed))
            return redirect("/stocks?saved=limits#limits")
    return _overview(request, lab, typed)


@router.post("/hydrates")
def set_hydrates(request: Request, lab: Lab, typed: Posted) -> Response:
    forms = map(stock_keeping.inventory(lab).stated, filter(None, typed.all("hydrate")))
    owned, chelated = {form.substance.name: form.water for form in forms if form}, typed.text("iron") == "chelate"
    with typed.catching():
        stock_keeping.set_hydrates(lab, stock_keeping.hydrate_fields(owned, chelated), seen_in(typed))
        return redirect("/stocks?saved=hydrates#hydrates")
    return _overview(request, lab, typed)


@router.get("/check")
def check(request: Request, lab: Lab, asked: Asked) -> Response:
    inventory = stock_keeping.inventory(lab)
    basal = inventory.basal(asked.text("name"))
    weights = [powder_g_per_l(inventory, basal.name, vitamins) for vitamins in (False, True)]
    return page(
        request, "recipes/check.html", inventory=inventory, basal=basal, weights=weights, then=way_back(asked, "")
    )


@router.post("/check")
def confirm(lab: Lab, typed: Posted) -> Response:
    stock_keeping.confirm(lab, typed.text("name"))
    return redirect(way_back(typed, "/stocks#media"))


def _form(request: Request, lab: Lab, section: Section, asked: Typed, typed: Typed | None = None) -> Response:
    inventory, name = stock_keeping.inventory(lab), asked.text("name")
    item = stock_keeping.entry(inventory, section, name)
    context = {"inventory": inventory, "section": section, "item": item, "name": name, "then": way_back(asked, "")}
    return page(
        request, "recipes/item.html", typed, 200, choices=choices, fields=stock_keeping.entry_fields(item), **context
    )


@router.get("/{section}")
def edit(request: Request, lab: Lab, section: Section, asked: Asked) -> Response:
    return _form(request, lab, section, asked)


@router.post("/{section}")
def save(request: Request, lab: Lab, section: Section, typed: Posted, asked: Asked) -> Response:
    with typed.catching():
        if item := READERS[section](typed, stock_keeping.inventory(lab)):
            stock_keeping.put(lab, item, asked.text("name"), seen_in(typed))
            return redirect(way_back(asked, f"/stocks#{section}"))
    return _form(request, lab, section, asked, typed)


@router.post("/{section}/remove")
def remove(request: Request, lab: Lab, section: Section, typed: Posted) -> Response:
    with typed.catching():
        stock_keeping.remove(lab, section, typed.text("name"))
        return redirect(f"/stocks?{urlencode({'removed': typed.text('name')})}#{section}")
    return _overview(request, lab, typed)


@router.post("/{section}/put-back")
def put_back(request: Request, lab: Lab, section: Section, typed: Posted) -> Response:
    with typed.catching():
        stock_keeping.put_back(lab, section, typed.text("key"))
        return redirect(f"/stocks#{section}")
    return _overview(request, lab, typed)


@router.post("/bottles/use")
def use_bottle(request: Request, lab: Lab, typed: Posted) -> Response:
    with typed.catching():
        stock_keeping.use_bottle(lab, typed.text("name"))
        return redirect("/stocks#bottles")
    return _overview(request, lab, typed)
