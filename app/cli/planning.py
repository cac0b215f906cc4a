"""`explant design` and `explant suggest`."""

import typer

commands = typer.Typer()
