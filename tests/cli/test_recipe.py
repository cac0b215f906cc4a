"""`explant recipe` and `explant report`, as processes."""

import json
import subprocess
import sys

import pytest

from app.lab.recipes.stocks import Powder
from tests.lab.recipes.helpers import inventory_with
from tests.support import COMMAND
from tests.web.recipes.flows import DOSES

pytestmark = pytest.mark.slow


def explant(*arguments, cwd=None):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", cwd=cwd, check=False)


def test_recipe_lists_every_component_as_json():
    done = explant(
        "recipe", "--set", "BA (mg/L)=1.5", "--set", "KNO3=1.3 x MS", "--basal", "ms", "--litres", 2, "--json"
    )
    components = json.loads(done.stdout)["components"]
    assert {"name": "calcium chloride dihydrate", "formula": "CaCl2.2H2O", "mg_per_l": 440} in components
    assert {"name": "potassium nitrate", "formula": "KNO3", "mg_per_l": 2470} in components
    assert len(components) == 19 + len(["sucrose", "agar", "BA"])


def test_recipe_uses_the_flags_and_the_stocks_file(tmp_path):
    file = tmp_path / "shelf.json"
    file.write_text(inventory_with(Powder(name="Our MS", basal="MS", vitamins=True, g_per_l=4.4)).model_dump_json())
    flags = ["--shelf", file, "--stock", "IAA=0.1", "--vessels", 20, "--ml-each", 25, "--condition", "Shaker"]
    text = explant("recipe", "--set", "IAA=1 mg/L", "--set", "Shaker=2", *flags).stdout
    assert all(words in text for words in ("2.2 g  Our MS", "5 mL  IAA stock", "Make up to 495 mL", "Shaker: 2"))


def test_an_unconfirmed_medium_is_refused_until_it_is_confirmed():
    refused = explant("recipe", "--basal", "DKW")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert all(words in refused.stderr for words in ("--confirm-basal", "K2SO4 1559"))
    assert "1.559 g  potassium sulfate" in explant("recipe", "--basal", "DKW", "--confirm-basal").stdout


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--set", "NaOCl (%)=2"], "--bottle"),
        (["--set", "Mystery=2"], "--condition"),
        (["--set", "BA"], "NAME=VALUE"),
        (["--basal", "QL"], "Choose MS"),
        (["--litres", "nan"], "volume"),
        (["--ph", "58"], "pH"),
    ],
)
def test_a_question_exits_2_with_one_message(flags, words):
    done = explant("recipe", *flags)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_report_writes_one_file_and_never_over_the_trial(tmp_path):
    trial, out = tmp_path / "doses.csv", tmp_path / "out.html"
    trial.write_text(DOSES)
    assert explant("report", trial, "--out", out, "--model", "rsm", "--limit", "BA<=2").returncode == 0
    assert all(words in out.read_text("utf-8") for words in ("Quadratic response surface", "BA at most 2 mg/L", "<svg"))
    assert explant("report", trial, "--out", trial).returncode == 2
    assert trial.read_text() == DOSES


def test_neither_command_loads_the_database_or_the_web():
    code = "import sys, app.cli.recipes, app.cli.reporting\n"
    code += "print({'sqlalchemy', 'dbos', 'fastapi'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
