"""`explant recipe` and `explant report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.options import AsJson, Chosen, Limits, ModelName, OptimizerName, PresetName, Source, Steps, with_source

commands = typer.Typer()


def _flag(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


@commands.command()
def recipe(
    settings: Annotated[
        list[str] | None, _flag("NAME=VALUE", 'Such as "BA (mg/L)=1.5" or "mesos=1.8 x".', "--set")
    ] = None,
    basal: Annotated[str | None, _flag("B", "MS, LS, B5, DKW or WPM. By default the one in the units, or MS.")] = None,
    litres: Annotated[float | None, _flag("L", "How much to make. 1 by default.")] = None,
    vessels: Annotated[int | None, _flag("N", "With --ml-each, in place of --litres.")] = None,
    ml_each: Annotated[float | None, _flag("ML", "The medium in each vessel.")] = None,
    strength: Annotated[float, typer.Option(help="Of the basal medium's salts and vitamins.")] = 1.0,
    sucrose: Annotated[float, typer.Option(help="In g/L, unless a sugar is set.")] = 30.0,
    agar: Annotated[float, typer.Option(help="In g/L, unless a gel is set.")] = 7.0,
    ph: float = 5.8,
    bottle: Annotated[list[str] | None, _flag("NAME=PERCENT", 'A sterilant\'s label, such as "NaOCl=5.25".')] = None,
    hydrate: Annotated[list[str] | None, _flag("FORM", 'One that you own, such as "CaCl2 anhydrous".')] = None,
    stock: Annotated[list[str] | None, _flag("NAME=MG_PER_ML", 'A stock that you have, such as "IAA=0.1".')] = None,
    condition: Annotated[list[str] | None, _flag("NAME", "A setting that is not weighed or pipetted.")] = None,
    shelf: Annotated[Path | None, _flag("FILE", "The file that the Shelf page downloads.")] = None,
    seed: Annotated[int, typer.Option(help="Accepted like the other commands; a recipe has nothing random.")] = 0,
    json: AsJson = False,
) -> None:
    """Say what to weigh and pipette for a treatment."""
    from app.cli import bench_recipe

    owned = bench_recipe.shelf_from(shelf, bottle or [], hydrate or [], stock or [])
    base = {"strength": strength, "sucrose": sucrose, "gel_g_per_l": agar, "ph": ph}
    bench, values = bench_recipe.bench_from(owned, settings or [], condition or [], basal, base)
    bench_recipe.show(bench, values, litres, vessels, ml_each, json)


@commands.command()
@with_source
def report(
    source: Source,
    out: Annotated[
        Path | None, _flag("FILE", "Where to write it. By default NAME-report.html, in this folder.")
    ] = None,
    model: ModelName = None,
    optimizer: OptimizerName = None,
    preset: PresetName = None,
    step: Steps = None,
    limit: Limits = None,
) -> None:
    """Analyse a file, and write the report as one HTML file."""
    from app.cli.bench_report import write_report

    write_report(source, out, Chosen(model, optimizer, preset), step or [], limit or [])
