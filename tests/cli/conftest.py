import json
import sys

import pytest

from app.cli import main


@pytest.fixture
def explant(monkeypatch, capsys):
    """Run the command in this process. Returns its exit status, its output (parsed, with --json) and its errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["explant", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return ended.value.code, json.loads(out) if "--json" in arguments and out else out, err

    return run
