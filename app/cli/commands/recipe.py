"""`explant recipe`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import (
    AsJson,
    Texts,
    flag,
)

commands = typer.Typer()


@commands.command()
def recipe(
    settings: Annotated[Texts, flag("NAME=VALUE", 'Such as "BA (mg/L)=1.5" or "mesos=1.8 x".', "--set")] = None,
    basal: Annotated[str | None, flag("B", "MS, LS, B5, DKW or WPM. By default the one in the units, or MS.")] = None,
    confirm_basal: Annotated[
        bool, typer.Option("--confirm-basal", help="You have compared the table of DKW or WPM with your label.")
    ] = False,
    litres: Annotated[float | None, flag("L", "How much to make. 1 by default.")] = None,
    vessels: Annotated[int | None, flag("N", "With --ml-each, in place of --litres.")] = None,
    ml_each: Annotated[float | None, flag("ML", "The medium in each vessel.")] = None,
    strength: Annotated[float, typer.Option(help="Of the basal medium's salts and vitamins.")] = 1.0,
    sucrose: Annotated[float | None, flag("G_PER_L", "By default 30, or none if another sugar is set.")] = None,
    agar: Annotated[float, typer.Option(help="In g/L, unless a gel is set.")] = 7.0,
    ph: float = 5.8,
    bottle: Annotated[Texts, flag("NAME=PERCENT", 'A sterilant\'s label, such as "NaOCl=5.25".')] = None,
    hydrate: Annotated[Texts, flag("FORM", 'One that you own, such as "CaCl2 anhydrous".')] = None,
    stock: Annotated[Texts, flag("NAME=MG_PER_ML", 'A stock that you have, such as "IAA=0.1".')] = None,
    condition: Annotated[Texts, flag("NAME", "A setting that is not weighed or pipetted.")] = None,
    shelf: Annotated[Path | None, flag("FILE", "The file that the Stocks page downloads.")] = None,
    seed: Annotated[int, typer.Option(help="Accepted like the other commands; a recipe has nothing random.")] = 0,
    json: AsJson = False,
) -> None:
    """Say what to weigh and pipette for a treatment."""
    from app.cli import recipes

    owned = recipes.inventory_from(shelf, bottle or [], hydrate or [], stock or [])
    if confirm_basal:
        owned = owned.changed(checked=[medium.name for medium in owned.all_media])
    base = {"strength": strength, "gel_g_per_l": agar, "ph": ph} | ({} if sucrose is None else {"sucrose": sucrose})
    inputs, values = recipes.inputs_from(owned, settings or [], condition or [], basal, base)
    recipes.show(inputs, values, litres, vessels, ml_each, json)
