"""`explant design` and `explant suggest`."""

from typing import Annotated

import typer

from app.cli.options import (
    AsJson,
    Control,
    Formulas,
    GoalFlags,
    Limits,
    Main,
    MethodFlags,
    ModelName,
    Scales,
    Source,
    Steps,
    Texts,
    flag,
    with_source,
)

commands = typer.Typer()


@commands.command()
def design(
    ranges: Annotated[Texts, flag("NAME=LO:HI", "A numeric factor, with its unit in brackets.", "--range")] = None,
    kind: Annotated[str, typer.Option(metavar="K", help="The design, such as box-behnken.")] = "space-filling",
    count: Annotated[int | None, typer.Option(metavar="N", help="How many treatments.", show_default=False)] = None,
    vessels: Annotated[int | None, typer.Option(metavar="N", help="How many there are.", show_default=False)] = None,
    step: Steps = None,
    scale: Scales = None,
    category: Annotated[Texts, flag("NAME=A,B", "A category and its levels.")] = None,
    given: Annotated[Texts, flag("NAME=A,B", "A factor that can't be chosen, and its levels.")] = None,
    alternatives: Annotated[Texts, flag('"A + B"', "Factors that are never to be mixed.")] = None,
    control: Annotated[Texts, flag("NAME=VALUE", "A setting of your present treatment.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same answer.")] = 0,
    json: AsJson = False,
) -> None:
    """Plan a first round."""
    from app.cli import planning
    from app.lab.planning.brief import Brief

    factors = planning.read_ranges(ranges or [], category or [], given or [], step or [], alternatives or [])
    factors = planning.scaled_ranges(factors, scale or [])
    present = planning.read_control(control or [], factors)
    planning.design(Brief(factors, vessels=vessels, kind=kind, count=count, control=present, seed=seed), json)


@commands.command()
@with_source
def suggest(
    source: Source,
    count: Annotated[int, typer.Option(metavar="N", help="How many treatments, repeats included.")] = 12,
    ranges: Annotated[Texts, flag("NAME=LO:HI", "A wider or narrower range for a factor.", "--range")] = None,
    step: Steps = None,
    limit: Limits = None,
    main: Main = None,
    control: Control = None,
    formula: Formulas = None,
    add: Annotated[Texts, flag("NAME=LO:HI", "A new factor, which was 0 until now.")] = None,
    combine: Annotated[Texts, flag('"A + B"', "Two alternatives that may now be mixed.")] = None,
    model: ModelName = None,
) -> None:
    """Suggest the next round."""
    from app.cli import planning

    planning.suggest(
        source,
        MethodFlags(model),
        GoalFlags(main=main, formulas=formula or [], steps=step or [], limits=limit or [], control=control or []),
        count,
        planning.Flags(ranges or [], add or [], combine or []),
    )
