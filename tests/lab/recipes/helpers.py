"""Recipes from a few words, and a technician who follows them to the letter."""

import csv
import re
from collections import Counter

from app.cli.recipes import inputs_from
from app.lab.recipes.media import DATA
from app.lab.recipes.recipe import RecipeInputs, make_recipe
from app.lab.recipes.setup import Base, Setup
from app.lab.recipes.stock_editing import put
from app.lab.recipes.stocks import Inventory
from app.lab.trial import Factor
from app.services.recipes.matching import propose
from app.sheets.read.headers import read_header

# IUPAC's abridged weights, so that nothing here depends on the library that the app uses.
_WEIGHTS = """H 1.008 B 10.81 C 12.011 N 14.007 O 15.999 Na 22.990 Mg 24.305 P 30.974 S 32.06 Cl 35.45 K 39.098
Ca 40.078 Mn 54.938 Fe 55.845 Co 58.933 Ni 58.693 Cu 63.546 Zn 65.38 Mo 95.95 Ag 107.87 I 126.90 Hg 200.59"""
WEIGHTS = {symbol: float(weight) for symbol, weight in re.findall(r"(\w+) ([\d.]+)", _WEIGHTS)}
SIZES = {"mg": 1, "g": 1000, "µL": 0.001, "mL": 1, "L": 1000}


def weight(formula):
    salt, _, water = formula.partition(".")
    salt = re.sub(r"\((\w+)\)(\d)", lambda found: found[1] * int(found[2]), salt)
    dry = sum(WEIGHTS[symbol] * int(count or 1) for symbol, count in re.findall(r"([A-Z][a-z]?)(\d*)", salt))
    return dry + (int(water.removesuffix("H2O") or 1) * 18.015 if water else 0)


def table(basal):
    """A basal medium as formula: (mg/L, the published table's own group)."""
    rows = csv.DictReader((DATA / "basal_media.csv").read_text("utf-8").splitlines())
    return {row["formula"]: (float(row["mg_per_l"]), row["group"]) for row in rows if row["medium"] == basal}


def inventory_with(*items, **fields):
    inventory = Inventory(**fields)
    for item in items:
        inventory = put(inventory, item)
    return inventory


def with_tables_checked(inventory):
    return inventory.changed(checked=["DKW", "WPM"])


def recipe(*settings, ml=1000, basal=None, inventory=None, **base):
    inputs, values = inputs_from(with_tables_checked(inventory or Inventory()), settings, [], basal, base)
    return make_recipe(inputs, values, ml, ml)


def inputs(*names, inventory=None, base=None, change=None, **categories):
    factors = {n: Factor(name=n, short=read_header(n).short, unit=read_header(n).unit) for n in names}
    factors |= {name: Factor(name=name, kind="category") for name in categories}
    matches = propose(inventory or Inventory(), factors, categories)
    matches |= {key: matches[key].model_copy(update=fields) for key, fields in (change or {}).items()}
    return RecipeInputs(inventory or Inventory(), Setup(base=base or Base(), matches=matches), factors)


def per_litre(made):
    return {form.formula or form.name: amount for form, amount in made.components.items()}


def written(made):
    return {each.source.name: each.text for each in made.measures}


class Technician:
    """Knows the jars by their formulas, and everything else from the printed words alone."""

    def __init__(self, inventory, bottles=()):
        """`bottles` has what is in a mg or mL of the lab's own powders and stocks, by name."""
        self.inventory, self.contents, self.left = inventory, dict(bottles), {}
        for substance in inventory.all_substances:
            for form in substance.forms:
                self.contents[form.name] = moles(form.formula, 1) if form.formula else Counter({form.name: 1})

    def take(self, text, name):
        figure, unit = text.split()
        amount = float(figure) * SIZES[unit]
        least = self.inventory.smallest_mg if unit.endswith("g") else self.inventory.smallest_ul / 1000
        assert amount >= least * (1 - 1e-9), f"{text} of {name} can't be measured"
        if name in self.left:
            self.left[name] -= amount
            assert self.left[name] >= 0, f"{name} ran out"
        return Counter({what: amount * each for what, each in self.contents[name].items()})

    def keep(self, name, contents, ml):
        self.contents[name], self.left[name] = {what: each / ml for what, each in contents.items()}, ml

    def prepare(self, preparations):
        for each in preparations:
            pattern = r"(?:Weigh|Take) (\S+ \S+) of (.+?), (?:dissolve it .*)?and make up to (\S+) (\S+) with"
            text, name, figure, unit = re.match(pattern, each.text).groups()
            self.keep(each.makes.name, self.take(text, name), float(figure) * SIZES[unit])

    def follow(self, steps):
        """What ends up in the flask, and its volume."""
        flask, ml = Counter(), 0.0
        for step in steps:
            if found := re.match(r"(Start with about|Make up to|Take) (\S+) (\S+) ", step.text):
                assert ml <= float(found[2]) * SIZES[found[3]], "the flask is already over the mark"
                ml = float(found[2]) * SIZES[found[3]]
            for each in step.measures:
                flask.update(self.take(each.text, each.source.name))
                figure, unit = each.text.split()
                ml += float(figure) * SIZES[unit] * unit.endswith("L")
        return flask, ml

    def make(self, steps):
        """Per litre: mmol by anhydrous formula, or else mg or mL by name."""
        flask, ml = self.follow(steps)
        return {what: each * 1000 / ml for what, each in flask.items()}


def moles(formula, mg):
    return Counter({formula.partition(".")[0]: mg / weight(formula)})
