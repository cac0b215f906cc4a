"""Confirming an experiment's base medium, and what each factor stands for."""

from typing import Any, get_args

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.datastructures import FormData

from app.errors import UserError
from app.lab.recipes import doses, questions
from app.lab.recipes.setup import SCOPES, Base, Dose, LabelMatch, Match, MatchRole, Setup
from app.lab.recipes.stock_editing import valid
from app.lab.recipes.stocks import Inventory
from app.lab.trial import Factor
from app.services.recipes import recipes, stock_keeping
from app.services.recipes.matching import substance_named
from app.services.recipes.recipes import SetupReview
from app.web.forms import Asked, Posted, Typed
from app.web.pages import Lab, page, redirect
from app.web.recipes import choices
from app.web.recipes.detours import addressed, way_back
from app.web.recipes.items import read_substance
from app.web.versions import seen_in

router = APIRouter(prefix="/experiments/{experiment_id}/recipe/setup")
MOST_EXTRAS = 40


@router.get("")
def setup(request: Request, lab: Lab, experiment_id: int, asked: Asked) -> Response:
    return _form(request, recipes.review_setup(lab, experiment_id, addressed(asked)), Typed(), asked)


@router.post("")
def confirm(request: Request, lab: Lab, experiment_id: int, typed: Posted, asked: Asked) -> Response:
    # A new substance that is filled in is added, whichever button was pressed.
    if typed.text("action") == "add" or any(typed.text(name) for name in typed.values if name.startswith("new-")):
        with typed.catching("new-name"):
            if substance := read_substance(typed, stock_keeping.inventory(lab), "new-"):
                stock_keeping.put(lab, substance)
                typed = _after_adding(typed, recipes.review_setup(lab, experiment_id, addressed(asked)))
        return _form(request, recipes.review_setup(lab, experiment_id, addressed(asked)), typed, asked)
    review = recipes.review_setup(lab, experiment_id, addressed(asked))
    chosen = _read(typed, review)
    if not typed.errors:
        typed.errors |= {_field_for(key, error): error for key, error in recipes.problems(review, chosen).items()}
    if not typed.errors:
        with typed.catching():
            recipes.confirm(lab, review, chosen, seen_in(typed))
            return redirect(way_back(asked, f"/experiments/{experiment_id}"))
    return _form(request, review, typed, asked, chosen)


def _field_for(key: str, error: UserError) -> str:
    """The control that settles a factor's problem, or nothing for a problem of the base medium."""
    controls = {questions.UnitQuestionError: "scale", questions.SucroseQuestionError: "on-top"}
    return key and f"{key}-{next((name for kind, name in controls.items() if isinstance(error, kind)), 'what')}"


def _after_adding(typed: Typed, review: SetupReview) -> Typed:
    """Keep what was typed, but let the new substance be proposed wherever nothing was chosen."""
    open_ = {f"{key}-what" for key in review.inputs.factors if not typed.text(f"{key}-what")}
    kept = [(k, v) for k, v in typed.values.multi_items() if k not in open_ and not k.startswith("new-")]
    return Typed(FormData([(k, v) for k, v in kept if v or "-target-" not in k]))


def _form(request: Request, review: SetupReview, typed: Typed, asked: Typed, chosen: Setup | None = None) -> Response:
    shown = chosen or review.inputs.setup
    open_questions = recipes.open_questions(review, shown) if not typed.values else {}
    rows = [_row(review, shown, key) | {"question": open_questions.get(key)} for key in review.inputs.factors]
    context: dict[str, Any] = {"review": review, "rows": rows, "choices": choices, "scopes": SCOPES}
    context |= {"back": way_back(asked, ""), "time_units": doses.MINUTES}
    return page(request, "recipes/setup.html", typed, 200, **context)


def _row(review: SetupReview, shown: Setup, key: str) -> dict[str, Any]:
    """One factor's controls. They start as stored or proposed, and ask whatever the `shown` choices leave open."""
    inventory, factor = review.inputs.inventory, review.inputs.factors[key]
    match, chosen = review.inputs.setup.matches[key], shown.matches[key]
    asks_percentage = questions.has_doubtful_percentage(inventory, factor, chosen)
    asks_sucrose = questions.could_replace_sucrose(inventory, shown, key)
    needs_scale = questions.needs_scale(inventory, factor, chosen)
    # A percentage of the chemical itself is the answer only once someone has chosen it.
    is_assumed = match.unit == "%" == factor.unit and (key in review.unconfirmed or not asks_percentage)
    is_unscaled = needs_scale and match.scale is None
    return {
        "key": key,
        "factor": factor,
        "match": match,
        "role": chosen.role,
        "what": choices.value_of(match),
        "meanings": choices.meanings(review, key),
        "units": _unit_choices(inventory, factor, chosen),
        "unit": "" if is_unscaled or (is_assumed and factor.kind == "number") else match.unit or "",
        "asks_percentage": asks_percentage,
        "has_scale": needs_scale or (factor.kind == "number" and not factor.unit),
        "on_top_choices": choices.BESIDE_SUCROSE if asks_sucrose else choices.ON_TOP,
        "on_top": "on" if match.on_top else "instead" if match.instead else "",
    }


def _unit_choices(inventory: Inventory, factor: Factor, match: Match) -> choices.Choices:
    """The units to choose from; none where the header's unit leaves no doubt."""
    if factor.kind == "category":
        return {"": "Unit of the amounts below"} | choices.same(doses.DOSE_UNITS)
    if not factor.unit or questions.needs_scale(inventory, factor, match):
        return {"": "Which unit?"} | choices.same(doses.known_units(inventory))
    if questions.has_doubtful_percentage(inventory, factor, match):
        return {"": "Which percentage?"} | choices.PERCENTAGES
    if factor.unit == "%" and match.role == "sterilant":
        # With no value of its own, so that it is no answer if the sterilant is changed to bleach.
        return {("" if unit == "%" else unit): words for unit, words in choices.PERCENTAGES.items()}
    return {}


def _read(typed: Typed, review: SetupReview) -> Setup:
    matches = {key: _read_match(typed, review, key) for key in review.inputs.factors}
    base = _read_base(typed, review.inputs.inventory) or review.inputs.setup.base
    if base.extras and not base.basal and not any(match.role == "basal" for match in matches.values()):
        why = "This would go into the medium, and there is none."
        typed.errors["extra-0"] = UserError(
            why, "Choose a basal medium, or empty these rows.", base.extras[0].substance
        )
    for key in {match.target for match in matches.values() if match.role == "named"} & set(matches):
        for index, (label, level) in enumerate(matches[key].levels.items()):
            if level.amount is not None and matches[key].role != "basal":
                why = "A factor gives this dose already."
                typed.errors[f"{key}-amount-{index}"] = UserError(why, "Empty this box.", label)
    return Setup(base=base, matches=matches)


def _read_match(typed: Typed, review: SetupReview, key: str) -> Match:
    inventory, factor = review.inputs.inventory, review.inputs.factors[key]
    what = typed.text(f"{key}-what")
    if not any(what in group for group in choices.meanings(review, key).values()):
        fix = 'Choose it from the list, or add a substance. The list also has "nothing to weigh".'
        typed.errors[f"{key}-what"] = UserError("It is not known what this stands for.", fix, factor.name)
        return Match()
    name, _, target = what.partition(":")
    role: MatchRole = next(role for role in get_args(MatchRole) if role == name)
    if role in ("condition", "ph"):
        return Match(role=role, target=target)
    unit, scale = _read_unit(typed, review, key, Match(role=role, target=target))
    dose = None
    if role == "time" and target and (amount := typed.number(f"{key}-dose", f"Strength for {factor.name}", 0)):
        dose = Dose(substance=target, amount=amount, unit=typed.text(f"{key}-dose-unit"))
    levels = {
        label: _read_level(typed, inventory, key, index, label, role)
        for index, label in enumerate(review.labels.get(key, ()))
    }
    on_top, instead = (typed.text(f"{key}-on-top") == answer for answer in ("on", "instead"))
    return Match(
        role=role, target=target, unit=unit, scale=scale, on_top=on_top, instead=instead, levels=levels, dose=dose
    )


def _read_unit(typed: Typed, review: SetupReview, key: str, match: Match) -> tuple[str | None, float | None]:
    """The unit of a factor's settings, and how many of it a setting of 1 is. A usable unit in the header stands."""
    inventory, factor = review.inputs.inventory, review.inputs.factors[key]
    unit = typed.text(f"{key}-unit") or None
    if factor.kind == "category":
        return unit, None
    if not factor.unit or questions.needs_scale(inventory, factor, match):
        return unit, typed.number(f"{key}-scale", factor.name, 1e-9, 1e9)
    if questions.has_doubtful_percentage(inventory, factor, match) and not unit:
        why, fix = "This percentage can mean three things.", "Choose the one that the trial meant."
        typed.errors[f"{key}-unit"] = UserError(why, fix, factor.name)
    if factor.unit == "%" and match.role == "sterilant" and unit in choices.PERCENTAGES:
        return unit, None
    proposed = review.inputs.setup.matches[key].unit  # It may be more exact about which medium.
    return proposed if doses.is_multiple(factor.unit) and doses.is_multiple(proposed) else factor.unit, None


def _read_level(typed: Typed, inventory: Inventory, key: str, index: int, label: str, role: MatchRole) -> LabelMatch:
    field, target = f"{key}-target-{index}", ""
    with typed.catching(field):
        text = typed.text(field)
        if typed.text(f"{key}-label-{index}") != " ".join(label.split()):
            raise UserError("The experiment has gained a level since this page was opened.", "Check each again.", label)
        if not text:
            raise UserError("It is not known what this stands for.", 'Type its name, or "none".', label)
        if text.casefold() != "none" and role == "basal":
            target = inventory.basal(text).name
        elif text.casefold() != "none":
            target = substance_named(inventory, text) or inventory.substance(text).name
    amount = typed.number(f"{key}-amount-{index}", label, 0, 10 if role == "basal" else None)
    unit = typed.text(f"{key}-percentage-{index}")
    return LabelMatch(
        target=target, amount=amount, unit=unit if role == "sterilants" and unit in choices.PERCENTAGES else None
    )


def _read_base(typed: Typed, inventory: Inventory) -> Base | None:
    extras = []
    for index in range(MOST_EXTRAS):
        field = f"extra-{index}"
        if typed.text(field) or typed.text(f"{field}-amount"):
            amount = typed.number(f"{field}-amount", typed.text(field), 0, required=True) or 0.0
            with typed.catching(field):
                name = (inventory.stated(typed.text(field)) or inventory.substance(typed.text(field))).name
                extras.append(Dose(substance=name, amount=amount, unit=typed.text(f"{field}-unit")))
                doses.per_litre(inventory, name, amount, extras[-1].unit)
    numbers = {
        "strength": typed.number("strength", "Strength", 0, 10, required=True),
        "sucrose": typed.number("sucrose", "Sucrose", 0, 300, required=True),
        "gel_g_per_l": typed.number("gel-amount", "Gelling agent", 0, 50, required=True),
        "ph": typed.number("ph", "pH", 3, 9, required=True),
        "minutes": typed.number("minutes", "Minutes in the sterilant", 0.01),
        "rinses": typed.whole("rinses", "Rinses", 0, 20, required=True),
    }
    basal = typed.choice("basal", ["", *(each.name for each in inventory.all_media)])
    gel = typed.choice("gel", [each.name for each in inventory.all_substances if each.kind == "gel"])
    if typed.errors:
        return None
    return valid(Base, basal=basal or None, scope=typed.choice("scope", [*SCOPES]), gel=gel, extras=extras, **numbers)
