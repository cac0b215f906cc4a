import re
from pathlib import Path

import pytest

from tests.sheets.helpers import ready

PAGE = (Path(__file__).parents[2] / "docs" / "spreadsheets.md").read_text("utf-8")
LAYOUTS = PAGE.split("\n## Layouts\n")[1].split("\n## ")[0].split("\n### ")[1:]


@pytest.mark.parametrize("section", LAYOUTS, ids=lambda section: section.splitlines()[0])
def test_layout_in_the_manual_reads_without_a_question(section):
    rows = [line[1:-1].replace("|", "\t") for line in section.splitlines() if re.match(r"\|(?!---)", line)]
    assert len(ready("\n".join(rows).encode()).trial.treatments()) > 1
