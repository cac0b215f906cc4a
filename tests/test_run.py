"""run.py, on a tiny stand-in for the app. The environments are real, and pip is left out."""

import ast
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SOURCE = Path(__file__).parents[1] / "run.py"
APP = """
import subprocess, sys
subprocess.run([sys.executable, "-P", "-c", "import app; print('a child found the app')"], check=True)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """run.py in a folder whose name isn't ASCII. `installs` counts pip's runs, and `complaint` makes them fail."""
    root = tmp_path / "Laboratório Águas"
    (root / "app").mkdir(parents=True)
    (root / "app" / "__init__.py").touch()
    (root / "app" / "__main__.py").write_text(APP)
    (root / "pyproject.toml").touch()
    spec = importlib.util.spec_from_file_location("run", shutil.copy(SOURCE, root))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.installs, module.complaint = 0, ""

    def run_pip(_):
        module.installs += 1
        path_file(module).write_text(str(module.ROOT), "utf-8")
        return module.complaint

    create = venv.create
    monkeypatch.setattr(venv, "create", lambda folder, **options: create(folder, **options | {"with_pip": False}))
    monkeypatch.setattr(module, "run_pip", run_pip)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return module


def path_file(run):
    return next(run.ENVIRONMENT.rglob("site-packages")) / "_editable_impl_explant.pth"


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_it_installs_once_and_again_when_the_libraries_change(run):
    run.install("")
    run.install("")
    assert run.installs == 1
    (run.ROOT / "pyproject.toml").write_text("# changed")
    run.install("")
    assert run.installs == 2


def test_the_app_and_its_children_start_without_a_path_file(run):
    run.install("")
    path_file(run).unlink()
    assert output(sys.executable, run.ROOT / "run.py") == "a child found the app"


def test_the_path_file_reads_the_same_in_every_encoding_even_in_an_older_installation(run):
    run.install("")
    assert path_file(run).read_bytes().isascii()
    path_file(run).write_text(str(run.ROOT), "utf-8")
    run.install("")
    assert (path_file(run).read_bytes().isascii(), run.installs) == (True, 1)
    assert output(run.PYTHON, "-I", "-c", "import app; print('imported')") == "imported"


@pytest.mark.parametrize("change", ["removed", "replaced"])
def test_it_installs_afresh_when_the_python_behind_the_environment_has_gone(run, change):
    run.install("")
    run.install("[test]")
    if change == "replaced":
        libraries = path_file(run).parents[1]
        libraries.rename(libraries.with_name("python3.0"))
    else:
        run.PYTHON.unlink()
        if os.name != "nt":
            run.PYTHON.symlink_to(run.ROOT / "removed")
    run.install("")
    assert (run.installs, run.environment_version()) == (3, sys.version)
    assert not (run.ENVIRONMENT / "installed[test]").exists()


@pytest.mark.parametrize("worked_before", [False, True])
def test_after_a_failure_another_python_gets_an_environment_of_its_own(run, monkeypatch, worked_before):
    if worked_before:
        run.install("")
        (run.ROOT / "pyproject.toml").write_text("# changed")
    run.complaint = "ERROR: Failed building wheel for moocore"
    with pytest.raises(SystemExit, match="moocore has no ready-made build"):
        run.install("")
    (left_over := run.ENVIRONMENT / "left-over").touch()
    run.complaint = ""
    monkeypatch.setattr(sys, "version", "3.13.0")
    run.install("")
    assert not left_over.exists()


RETRY = "WARNING: Retrying (Retry(total=0)) after connection broken by '{}': /simple/hatchling/\n"
NOT_THERE = "ERROR: No matching distribution found for hatchling>=1.27"


@pytest.mark.parametrize(
    ("said", "meaning"),
    [
        ("error: Microsoft Visual C++ 14.0 is required.\nERROR: Failed building wheel for moocore", "moocore has no"),
        (RETRY.format("ReadTimeoutError") + "ERROR: Failed building wheel for moocore", "moocore has no"),
        ("ERROR: No matching distribution found for scipy>=1.17", "scipy has no"),
        ("ERROR: Package 'dbos' requires a different Python: 3.16.0 not in '<3.16'", "dbos has no"),
        ("ERROR: Failed to build 'scipy' when getting requirements to build wheel", "scipy has no"),
        ("error: metadata-generation-failed", "A library has no"),
        (RETRY.format("NewConnectionError") + NOT_THERE, "internet connection"),
        (RETRY.format("SSLError([SSL: CERTIFICATE_VERIFY_FAILED])") + NOT_THERE, "PIP_CERT"),
        ("OSError: [Errno 28] No space left on device", "disk is full"),
        ("OSError: [WinError 5] Access is denied", "couldn't be written"),
        ("Something new", "pip's reason"),
    ],
)
def test_a_failed_installation_is_given_its_true_cause(run, said, meaning):
    explanation = run.explain(said)
    assert meaning in explanation
    assert ("internet" in explanation) == ("internet" in meaning)
    assert ("Install Python 3.13" in explanation) == ("has no" in meaning)


def test_an_old_python_can_read_the_file_and_so_say_that_it_is_too_old():
    assert ast.parse(SOURCE.read_text("utf-8"), feature_version=(3, 7)).body
