"""Install Explant into .venv beside this file, then start it, or with `test` run its tests.

Any other arguments go to the `explant` command, or to pytest.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Installs only the first time, and again when the list of libraries changes, so later starts need no network."""
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing Explant and its libraries. This takes a minute or two, once.", flush=True)
    if not any(ENVIRONMENT.glob("installed*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed. Check the internet connection, and try again.")
    stamp.write_text(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is run by whatever Python the user has)
        sys.exit("Explant needs Python 3.11 or later.")
    testing = sys.argv[1:2] == ["test"]
    install("[test]" if testing else "")
    command = (
        ["pytest", "--numprocesses=auto", "--maxprocesses=4", *sys.argv[2:]] if testing else ["app", *sys.argv[1:]]
    )
    process = subprocess.Popen([PYTHON, "-P", "-m", *command], cwd=ROOT if testing else None)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            continue  # Ctrl-C reaches the app too, which stops by itself.


if __name__ == "__main__":
    sys.exit(main())
