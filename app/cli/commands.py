"""The commands. Each imports what it needs when it runs, so that the light ones start at once."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli import administering, bench, planning
from app.cli.options import Chosen, Data, Limits, ModelName, OptimizerName, PresetName, Source, Steps, with_source
from app.cli.printing import print_json, print_list, print_table
from app.errors import UserError
from app.lab.documents import trial_document
from app.lab.words import number

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@cli.callback()
def explant() -> None:
    """From a tissue-culture trial to the medium to try next. With no command, `serve` runs."""


@cli.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback makes accounts required.")] = "127.0.0.1",
    data: Data = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    worker: Annotated[bool, typer.Option(help="Start a worker too.")] = True,
) -> None:
    """Start the web app and one worker."""
    from app.cli.serving import serve

    serve(host, port, data, browser, worker)


@cli.command()
def worker(
    data: Data = None, check: Annotated[bool, typer.Option("--check", help="Only check that one runs here.")] = False
) -> None:
    """Start one more worker."""
    from app.cli.serving import check_worker, work

    (check_worker if check else work)(data)


@cli.command()
@with_source
def read(source: Source) -> None:
    """Show how a file is understood."""
    reading = source.reading()
    questions = [f"{question.text} Answer with {question.flag}." for question in reading.open_questions]
    document = trial_document(reading.trial)
    if source.json:
        print_json(document | {"notes": list(reading.notes), "questions": questions})
        return
    print_table(
        ["Column", "Role", "Unit", "Goal"], ([c.name, c.role, c.unit or "", c.goal or ""] for c in reading.columns)
    )
    names = [response.name for response in reading.trial.responses]
    rows = []
    for treatment in document["treatments"]:
        rows.append([value if isinstance(value, str) else number(value) for value in treatment["settings"].values()])
        for result in map(treatment["results"].get, names):
            error = f" ± {result['se']:.3g}" if result and result["se"] is not None else ""
            rows[-1].append(f"{result['mean']:.4g}{error} (n = {result['n'] or '?'})" if result else "not measured")
    print_table([factor.name for factor in reading.trial.factors] + names, rows)
    print_list("Notes", reading.notes)
    print_list("Questions", questions)


@cli.command()
@with_source
def analyse(
    source: Source,
    model: ModelName = None,
    optimizer: OptimizerName = None,
    preset: PresetName = None,
    step: Steps = None,
    limit: Limits = None,
) -> None:
    """Give verdicts, recommendations and the front."""
    from app.cli.analysing import analyse

    analyse(source, Chosen(model, optimizer, preset), step or [], limit or [])


@cli.command()
@with_source
def predict(
    source: Source,
    at: Annotated[Path, typer.Option(metavar="SETTINGS_FILE", help="A sheet with a column for each factor.")],
    model: ModelName = None,
    preset: PresetName = None,
) -> None:
    """Predict the results of each row of settings, in order."""
    from app.cli.analysing import predict_rows

    predict_rows(source, Chosen(model, None, preset), at)


@cli.command()
@with_source
def compare(
    source: Source,
    model: ModelName = None,
    preset: PresetName = None,
    importance: Annotated[bool, typer.Option("--importance", help="Find what matters most, too.")] = False,
    optimizers: Annotated[bool, typer.Option("--optimizers", help="Compare the optimisers, too.")] = False,
) -> None:
    """Score every model on the same folds."""
    from app.cli.comparing import compare

    compare(source, Chosen(model, None, preset), importance, optimizers)


cli.add_typer(planning.commands)
cli.add_typer(bench.commands)
cli.add_typer(administering.commands)


def run() -> None:
    # The matrices are small, so BLAS threads only fight each other and the other processes. Children inherit this.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # A Windows pipe has no µ or ≤ by default.
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments != ["--help"]):
        arguments = ["serve", *arguments]
    try:
        cli(arguments, prog_name="explant")
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
