"""`explant recipe` and `explant report`."""

import typer

commands = typer.Typer()
