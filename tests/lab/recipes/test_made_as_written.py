"""Any recipe or pack, followed to the letter, gives the treatment's concentrations within 1%."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.cli.recipes import inputs_from
from app.lab.planning.vessels import arrange
from app.lab.recipes.pack import additions, make_pack
from app.lab.recipes.premixes import powder_g_per_l
from app.lab.recipes.stocks import Bottle, Inventory, MixedStock, Powder, Stock
from tests.lab.recipes.helpers import Technician, inventory_with, moles, recipe, table, weight, with_tables_checked

pytestmark = pytest.mark.slow

REGULATORS = {"BA": "C12H11N5", "IAA": "C10H9NO2", "TDZ": "C9H8N4OS", "GA3": "C19H22O6", "NAA": "C12H10O2"}
GROUPS = {"nitrogen": ["nitrogen"], "mesos": ["mesos"], "minors": ["micros", "iron"], "vitamins": ["vitamins"]}
HYDRATES = {"calcium chloride": 0, "magnesium sulfate": 0, "manganese sulfate": 1, "copper sulfate": 0, "maltose": 0}
BASALS = st.sampled_from(["MS", "LS", "B5", "DKW", "WPM"])


def spread(low, high):
    """Three digits, at any power of ten in the range."""
    return st.floats(low, high).map(lambda power: float(f"{10**power:.3g}"))


def values_for(names):
    def one(name):
        amounts = spread(-1.3, 0.6) if "×" in name else spread(-0.3, 0.9) if "%" in name else spread(-3, 1.3)
        return st.one_of(amounts, amounts, amounts, st.just(0.0))

    return st.tuples(*map(one, names))


@st.composite
def factor_names(draw):
    names = [f"{group} (×)" for group in draw(st.sets(st.sampled_from(sorted(GROUPS))))]
    names += [
        f"{name} ({draw(st.sampled_from(['mg/L', 'µM']))})"
        for name in sorted(draw(st.sets(st.sampled_from(sorted(REGULATORS)))))
    ]
    return sorted(names) + draw(st.sampled_from([[], ["Sucrose (%)"], ["Glucose (%)"], ["PPM (mL/L)"]]))


def wanted(basal, strength, names, values):
    """Worked out from the published table alone, in the technician's units."""
    times, found, sugar = dict.fromkeys(["nitrogen", "mesos", "micros", "iron", "vitamins"], strength), Counter(), None
    for name, value in zip(names, values, strict=True):
        label, unit = name.removesuffix(")").split(" (")
        if label in GROUPS:
            times |= dict.fromkeys(GROUPS[label], value)
        elif label in REGULATORS:
            found.update(moles(REGULATORS[label], value) if unit == "mg/L" else {REGULATORS[label]: value / 1000})
        elif label == "PPM":
            found["Plant Preservative Mixture"] = value
        else:
            sugar = moles({"Sucrose": "C12H22O11", "Glucose": "C6H12O6"}[label], value * 10_000)
    for formula, (mg, group) in table(basal).items():
        found.update(moles(formula, mg * times[group]))
    found.update(sugar or moles("C12H22O11", 30_000))
    return {what: amount for what, amount in found.items() if amount} | {"agar": 7000}


@st.composite
def labs(draw, basal):
    """An inventory, and a technician who knows what is in its bottles."""
    items, bottles = [], {}

    def portion(groups, share):
        own = (moles(formula, mg * share) for formula, (mg, group) in table(basal).items() if group in groups)
        return sum(own, Counter())

    if (vitamins := draw(st.sampled_from([None, True, False]))) is not None:
        grams = round(powder_g_per_l(Inventory(), basal, vitamins), 2)
        items.append(Powder(name="Powder", basal=basal, vitamins=vitamins, g_per_l=grams))
        bottles["Powder"] = portion(["nitrogen", "mesos", "micros", "iron", "vitamins" * vitamins], 1 / grams / 1000)
    for group, fold in draw(st.dictionaries(st.sampled_from(sorted(GROUPS)), st.sampled_from([50, 100, 1000]))).items():
        items.append(MixedStock(name=group, basal=basal, group=group, fold=fold))
        bottles[f"{group} ({fold} ×)"] = portion(GROUPS[group], fold / 1000)
    for name, (strength, unit) in draw(
        st.dictionaries(
            st.sampled_from(sorted(REGULATORS)), st.sampled_from([(0.5, "mg/mL"), (20, "mg/mL"), (1, "mM")])
        )
    ).items():
        items.append(Stock(name=name, strength=strength, unit=unit))
        mg = strength * (weight(REGULATORS[name]) / 1000 if unit == "mM" else 1)
        bottles[f"{name} stock, {strength} {unit}"] = moles(REGULATORS[name], mg)
    inventory = inventory_with(
        *items,
        smallest_mg=draw(st.sampled_from([0.5, 10, 25, 100])),
        smallest_ul=draw(st.sampled_from([1, 20, 100])),
        hydrates={name: HYDRATES[name] for name in draw(st.sets(st.sampled_from(sorted(HYDRATES))))},
    )
    return inventory, Technician(inventory, bottles)


@settings(max_examples=250)
@given(st.data(), BASALS, factor_names(), spread(2, 4.7), st.sampled_from([1, 0.5, 0.25]))
def test_any_recipe(data, basal, names, ml, strength):
    (inventory, technician), values = data.draw(labs(basal)), data.draw(values_for(names))
    made = recipe(*map("{}={}".format, names, values), ml=ml, basal=basal, inventory=inventory, strength=strength)
    technician.prepare(made.preparations)
    assert technician.make(made.steps) == pytest.approx(wanted(basal, strength, names, values), rel=0.01, abs=0)


@settings(max_examples=80)
@given(st.data(), BASALS, factor_names(), st.integers(4, 12), st.sampled_from([25, 40, 250]))
def test_any_pack(data, basal, names, replicates, ml_each):
    inventory, technician = data.draw(labs(basal))
    treatments = data.draw(st.lists(values_for(names), min_size=1, max_size=6, unique=True))
    inputs, _ = inputs_from(with_tables_checked(inventory), [f"{name}=1" for name in names], [], basal, {})
    pack = make_pack(inputs, arrange(treatments, replicates, 1, "R1", 0), ml_each, 100)
    technician.left |= {each.source.name: each.amount * 1.001 for each in pack.totals}
    technician.prepare(pack.preparations)
    if pack.common:
        technician.keep("Common mix", *technician.follow(pack.common_steps))
    made = {medium.name: technician.make(medium.batch.steps()) for medium in pack.media}
    for each in pack.treatments:
        assert made[each.medium] == pytest.approx(wanted(basal, 1, names, each.settings), rel=0.01, abs=0)
    assert all(technician.left[each.source.name] < 0.002 * each.amount for each in pack.totals)
    for column, medium in enumerate(pack.media):
        assert medium.batch.ml >= medium.vessels * ml_each
        printed = {row.name: row.cells[column] for row in additions(pack.media) if row.stage not in ("Make up", "Set")}
        assert {k: v for k, v in printed.items() if v} == {
            each.source.name: each.text for each in medium.batch.measures
        }


@settings(max_examples=80)
@given(st.dictionaries(st.sampled_from(["NH4", "NO3", "Ca", "Mg", "PO4"]), spread(0, 1.7), min_size=1), BASALS)
def test_any_ions(asked, basal):
    made, technician = recipe(*(f"{ion} (mM)={mm}" for ion, mm in asked.items()), basal=basal), Technician(Inventory())
    technician.prepare(made.preparations)
    flask = technician.make(made.steps)
    for ion in ("NH4", "NO3", "Ca", "Mg", "PO4"):
        found = sum(mm * (formula.count(ion) + formula.count(f"({ion})2")) for formula, mm in flask.items())
        usual = sum(mg / weight(f) * (f.count(ion) + f.count(f"({ion})2")) for f, (mg, _) in table(basal).items())
        assert found == pytest.approx(asked.get(ion, usual), rel=0.01)


@settings(max_examples=80)
@given(st.sampled_from(["NaOCl", "HgCl2", "AgNO3", "Ca(OCl)2"]), spread(-4, 0.7), spread(1, 3.5))
def test_any_sterilant(formula, percent, ml):
    inventory = inventory_with(Bottle(name="NaOCl", strength=5.25))
    technician = Technician(inventory, {"sodium hypochlorite, from the 5.25% bottle": moles("NaOCl", 52.5)})
    made = recipe(f"{formula} (%)={percent}", "Time (min)=5", ml=ml, inventory=inventory)
    technician.prepare(made.preparations)
    flask, added = technician.follow(made.sterilisation.steps())
    assert added <= ml
    assert flask[formula] * weight(formula) / ml == pytest.approx(percent * 10, rel=0.01)
