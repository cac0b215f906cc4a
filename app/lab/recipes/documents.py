"""A recipe as JSON for other programs. Keys may be added, and are never renamed."""

from collections.abc import Iterable

from app.lab.documents import Document
from app.lab.recipes.doses import ETHANOL
from app.lab.recipes.measures import Measure, significant
from app.lab.recipes.recipe import Recipe
from app.lab.recipes.steps import Step


def recipe_document(recipe: Recipe) -> Document:
    components = []
    for form, amount in recipe.components.items():
        by_volume = form.substance.liquid and not form.substance.washes
        if form.name == ETHANOL:
            by_volume, amount = True, amount / 1000
        entry = {"name": form.name, "formula": form.formula or None, "mg_per_l": None}
        components.append(entry | {"ml_per_l" if by_volume else "mg_per_l": significant(amount, 8)})
    return {
        "components": components,
        "litres": recipe.batch.ml / 1000 if recipe.batch else None,
        "ph": recipe.batch.ph if recipe.batch else None,
        "stocks": [
            {"name": each.makes.name, "from": _measure(each.takes), "ml": each.ml, "text": each.text}
            for each in recipe.preparations
        ],
        "steps": _steps(recipe.steps),
        "sterilisation": _steps(recipe.sterilisation.steps() if recipe.sterilisation else []),
        "conditions": dict(recipe.conditions),
        "ions": recipe.ions,
        "hazards": recipe.hazards,
        "cautions": recipe.cautions,
        "notes": recipe.notes,
    }


def _measure(measure: Measure) -> Document:
    return {"name": measure.source.name, "ml" if measure.source.liquid else "mg": measure.amount, "text": measure.text}


def _steps(steps: Iterable[Step]) -> list[Document]:
    return [{"text": step.text, "add": [_measure(each) for each in step.measures]} for step in steps]
