"""Confirming an experiment's base medium, and what each factor stands for."""

from typing import Any, get_args

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.datastructures import FormData

from app.errors import UserError
from app.lab.bench import doses
from app.lab.bench.keeping import valid
from app.lab.bench.setup import SCOPES, Base, Dose, Level, Match, Role, Setup
from app.lab.bench.shelf import Shelf
from app.lab.trial import Factor
from app.services.bench import recipes, shelves
from app.services.bench.recipes import Desk
from app.web.bench import choices
from app.web.bench.detours import way_back
from app.web.bench.items import read_substance
from app.web.forms import Asked, Posted, Typed
from app.web.pages import Lab, page, redirect

router = APIRouter(prefix="/experiments/{experiment_id}/recipe/setup")
MOST_EXTRAS = 40


@router.get("")
def setup(request: Request, lab: Lab, experiment_id: int, asked: Asked) -> Response:
    return _form(request, recipes.desk(lab, experiment_id, asked.all("set")), Typed(), asked)


@router.post("")
def confirm(request: Request, lab: Lab, experiment_id: int, typed: Posted, asked: Asked) -> Response:
    if typed.text("action") == "add":
        with typed.catching("new-name"):
            if substance := read_substance(typed, shelves.shelf(lab), "new-"):
                shelves.put(lab, substance)
                typed = _after_adding(typed, recipes.desk(lab, experiment_id, asked.all("set")))
        return _form(request, recipes.desk(lab, experiment_id, asked.all("set")), typed, asked)
    desk = recipes.desk(lab, experiment_id, asked.all("set"))
    chosen = _read(typed, desk)
    if not typed.errors:
        typed.errors |= {key and f"{key}-what": error for key, error in recipes.problems(desk, chosen).items()}
    if not typed.errors:
        with typed.catching():
            recipes.confirm(lab, desk, chosen, typed.seen)
            return redirect(way_back(asked, f"/experiments/{experiment_id}"))
    return _form(request, desk, typed, asked, chosen)


def _after_adding(typed: Typed, desk: Desk) -> Typed:
    """Keep what was typed, but let the new substance be proposed wherever nothing was chosen."""
    open_ = {f"{key}-what" for key in desk.bench.factors if not typed.text(f"{key}-what")}
    kept = [(k, v) for k, v in typed.values.multi_items() if k not in open_ and not k.startswith("new-")]
    return Typed(FormData([(k, v) for k, v in kept if v or "-target-" not in k]))


def _form(request: Request, desk: Desk, typed: Typed, asked: Typed, chosen: Setup | None = None) -> Response:
    shelf, stored = desk.bench.shelf, desk.bench.setup
    shown = chosen or stored
    rows = []
    for key, factor in desk.bench.factors.items():
        match = stored.matches[key]
        asks = factor.unit == "%" and recipes.needs_asking(shelf, shown, shown.matches[key])
        is_open = asks and key in desk.unconfirmed and match.unit == "%"
        rows.append(
            {
                "key": key,
                "factor": factor,
                "match": match,
                "what": choices.value_of(match),
                "meanings": choices.meanings(shelf, desk.bench.factors, match),
                "units": _unit_choices(shelf, factor, shown, shown.matches[key]),
                "asks": asks,
                "unit": "" if is_open else match.unit or "",
                "role": shown.matches[key].role,
            }
        )
    context: dict[str, Any] = {"desk": desk, "rows": rows, "choices": choices, "scopes": SCOPES}
    context |= {"back": way_back(asked, ""), "time_units": doses.MINUTES}
    return page(request, "bench/setup.html", typed, 200, **context)


def _unit_choices(shelf: Shelf, factor: Factor, setup: Setup, match: Match) -> choices.Choices:
    """None to choose from where the header's unit leaves no doubt."""
    known = choices.units(shelf)
    if factor.kind == "category":
        return choices.same([*choices.DOSE_UNITS, *choices.PERCENTAGES])
    if factor.unit not in known:
        return known
    return choices.PERCENTAGES if factor.unit == "%" and recipes.is_sterilant(setup, match) else {}


def _read(typed: Typed, desk: Desk) -> Setup:
    shelf, factors = desk.bench.shelf, desk.bench.factors
    matches = {key: _read_match(typed, desk, key) for key in factors}
    chosen = Setup(base=_read_base(typed, shelf) or desk.bench.setup.base, matches=matches)
    for key, factor in factors.items():
        is_bleach = factor.unit == "%" and factor.kind == "number" and recipes.needs_asking(shelf, chosen, matches[key])
        if is_bleach and not typed.text(f"{key}-unit"):
            why = "A percentage of bleach can mean three things."
            typed.errors[f"{key}-unit"] = UserError(why, "Choose the one that the trial meant.", factor.name)
    return chosen


def _read_match(typed: Typed, desk: Desk, key: str) -> Match:
    shelf, factor = desk.bench.shelf, desk.bench.factors[key]
    what = typed.text(f"{key}-what")
    groups = choices.meanings(shelf, desk.bench.factors, desk.bench.setup.matches[key]).values()
    offered = {value for group in groups for value in group}
    if what not in (offered if factor.kind == "number" else {f"{role}:" for role in choices.CATEGORY_ROLES}):
        fix = 'Choose it from the list, or add a substance. If there is nothing to weigh, choose "A condition".'
        typed.errors[f"{key}-what"] = UserError("It is not known what this stands for.", fix, factor.name)
        return Match()
    name, _, target = what.partition(":")
    role: Role = next(role for role in get_args(Role) if role == name)
    if role in ("condition", "ph"):
        return Match(role=role)
    unit = typed.text(f"{key}-unit") or None
    # Only a sterilant's percentage can be narrowed; otherwise a known unit in the header stands.
    is_narrowed = factor.unit == "%" and role in ("sterilant", "named") and f"{key}-unit" in typed
    if factor.kind == "number" and factor.unit in choices.units(shelf) and not is_narrowed:
        proposed = desk.bench.setup.matches[key].unit  # It may be more exact about which medium.
        unit = proposed if doses.is_multiple(factor.unit) and doses.is_multiple(proposed) else factor.unit
    dose = None
    if role == "time" and target and (amount := typed.number(f"{key}-dose", f"Strength for {factor.name}", 0)):
        dose = Dose(substance=target, amount=amount, unit=typed.text(f"{key}-dose-unit"))
    levels = {
        label: _read_level(typed, shelf, key, index, label, role)
        for index, label in enumerate(desk.labels.get(key, ()))
    }
    return Match(role=role, target=target, unit=unit, on_top=f"{key}-on-top" in typed, levels=levels, dose=dose)


def _read_level(typed: Typed, shelf: Shelf, key: str, index: int, label: str, role: Role) -> Level:
    field, target = f"{key}-target-{index}", ""
    with typed.catching(field):
        text = typed.text(field)
        if typed.text(f"{key}-label-{index}") != " ".join(label.split()):
            raise UserError("The experiment has gained a level since this page was opened.", "Check each again.", label)
        if not text:
            raise UserError("It is not known what this stands for.", 'Type its name, or "none".', label)
        if text.casefold() != "none":
            target = shelf.basal(text).name if role == "basal" else (shelf.stated(text) or shelf.substance(text)).name
    amount = typed.number(f"{key}-amount-{index}", label, 0, 10 if role == "basal" else None)
    return Level(target=target, amount=amount)


def _read_base(typed: Typed, shelf: Shelf) -> Base | None:
    extras = []
    for index in range(MOST_EXTRAS):
        field = f"extra-{index}"
        if typed.text(field) or typed.text(f"{field}-amount"):
            amount = typed.number(f"{field}-amount", typed.text(field), 0, required=True) or 0.0
            with typed.catching(field):
                name = (shelf.stated(typed.text(field)) or shelf.substance(typed.text(field))).name
                extras.append(Dose(substance=name, amount=amount, unit=typed.text(f"{field}-unit")))
                doses.per_litre(shelf, name, amount, extras[-1].unit)
    numbers = {
        "strength": typed.number("strength", "Strength", 0, 10, required=True),
        "sucrose": typed.number("sucrose", "Sucrose", 0, 300, required=True),
        "gel_g_per_l": typed.number("gel-amount", "Gelling agent", 0, 50, required=True),
        "ph": typed.number("ph", "pH", 3, 9, required=True),
        "minutes": typed.number("minutes", "Minutes in the sterilant", 0.01),
        "rinses": typed.whole("rinses", "Rinses", 0, 20, required=True),
    }
    basal = typed.choice("basal", ["", *(each.name for each in shelf.all_media)])
    gel = typed.choice("gel", [each.name for each in shelf.all_substances if each.kind == "gel"])
    if typed.errors:
        return None
    return valid(Base, basal=basal or None, scope=typed.choice("scope", [*SCOPES]), gel=gel, extras=extras, **numbers)
