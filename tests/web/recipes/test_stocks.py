"""Nothing in the inventory is overwritten by adding to it, or lost by removing it."""

import json

import pytest

from app.errors import UserError
from app.lab.chemistry.substances import Substance
from app.lab.recipes import stock_editing
from app.lab.recipes.media import Basal, Group, Ingredient
from app.lab.recipes.stocks import Bottle, Inventory, MixedStock, Powder, Stock
from app.services.recipes import stock_keeping
from tests.lab.recipes.helpers import inventory_with, recipe, written
from tests.web.recipes.flows import submit

OURS = Basal(name="Ours", ingredients=[Ingredient(substance="KNO3", mg_per_l=1000)])
ONE_OF_EACH = [
    Stock(name="BA", strength=1),
    Bottle(name="NaOCl", strength=5),
    MixedStock(name="Vitamins", basal="MS", group="vitamins", fold=1000),
    Powder(name="Our MS", basal="MS", g_per_l=4.4, vitamins=True),
    Substance(name="extract"),
    Group(name="Traces", members=["KI"]),
    OURS,
]


def stored(client):
    return json.loads(client.request("GET", "/stocks/download").content)


def add(client, section, **fields):
    return submit(client, client.get(f"/stocks/{section}"), f"/{section}", **fields)


def test_a_second_stock_is_kept_beside_the_first_and_changed_alone(client):
    for strength in ("1", "0.1", "0.1"):
        add(client, "stocks", name="BAP", strength=strength)
    assert [each["strength"] for each in stored(client)["stocks"]] == [1, 0.1]
    weaker = next(link for link in client.get("/stocks").links if "/stocks?" in link and "0.1" in link)
    submit(client, client.get(weaker), "/stocks", strength="0.2")
    assert [each["strength"] for each in stored(client)["stocks"]] == [1, 0.2]


@pytest.mark.parametrize(("dose", "amount"), [(2, "2 mL"), (0.005, "50 µL")])
def test_a_recipe_takes_the_stock_that_suits_the_dose(dose, amount):
    inventory = inventory_with(Stock(name="BA", strength=1), Stock(name="BA", strength=0.1))
    made = recipe(f"BA (mg/L)={dose}", inventory=inventory)
    assert [text for name, text in written(made).items() if name.startswith("BA")] == [amount]


def test_a_second_bottle_is_kept_and_used_once_it_is_chosen(client):
    def taken():
        return list(
            written(recipe("NaOCl (%)=1", ml=100, inventory=stock_keeping.inventory(client.workspace))).values()
        )

    add(client, "bottles", strength="5", unit="%")
    inventory = add(client, "bottles", strength="10", unit="%")
    assert taken() == ["20 mL"]
    submit(client, inventory, "/bottles/use")
    assert taken() == ["10 mL"]
    assert len(stored(client)["bottles"]) == 2


@pytest.mark.parametrize("item", ONE_OF_EACH, ids=lambda item: type(item).__name__)
def test_any_removal_can_be_undone(client, item):
    for each in ONE_OF_EACH:
        stock_keeping.put(client.workspace, each)
    stock_keeping.confirm(client.workspace, OURS.name)
    before, section = stored(client), stock_editing.SECTIONS[type(item)]
    removed = submit(client, client.get("/stocks"), f"/{section}/remove")
    assert stored(client)[section] == []
    for _ in range(2):
        submit(client, removed, f"/{section}/put-back")
        assert stored(client) == before


def test_putting_back_never_overwrites_a_newer_entry_of_that_name():
    newer = OURS.model_copy(update={"ingredients": (Ingredient(substance="KNO3", mg_per_l=500),)})
    inventory = stock_editing.put(stock_editing.remove(inventory_with(OURS), OURS), newer)
    with pytest.raises(UserError, match="another"):
        stock_editing.put_back(inventory, inventory.removed[0])


def test_an_inventory_from_the_first_release_opens():
    old = Inventory.model_validate({"bottles": [{"name": "sodium hypochlorite", "strength": 5.0, "unit": "%"}]})
    assert list(written(recipe("NaOCl (%)=1", ml=100, inventory=old)).values()) == ["20 mL"]
