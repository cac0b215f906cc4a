"""The manual keeps up with the product."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from app.cli.commands import cli
from app.core.models import MODELS
from app.core.search.optimizers import OPTIMIZERS
from app.lab.analysis.method import PRESETS
from app.settings import Installation

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_page_is_listed_and_its_links_lead_somewhere(page):
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text("utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_method_command_and_setting_is_documented():
    names = [f"`{name}`" for name in (*MODELS, *OPTIMIZERS, *PRESETS)]
    names += [f"explant {name}" for name in get_command(cli).commands]
    names += [f"EXPLANT_{name.upper()}" for name in Installation.model_fields]
    assert [name for name in names if name not in MANUAL] == []
