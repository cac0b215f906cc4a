"""Run Explant and its peers on the same work, each on one thread, and print the ratios.

    python benchmarks/run.py [PART...] [--trials FOLDER]

The peers are installed under benchmarks/.peers the first time, unless their interpreters are named.
"""

import argparse
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ[variable] = "1"

sys.path.append(str(Path(__file__).parents[1]))  # The tests' way of reading a page is used here too.

PARTS = (
    "accuracy",
    "ranges",
    "noise",
    "speed",
    "large",
    "optimizers",
    "pages",
    "commands",
    "reading",
    "load",
    "limits",
)


def main() -> None:
    import accuracy
    import load
    import pages
    import peers
    import speed

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--trials", type=Path, metavar="FOLDER", help="more trials to measure accuracy on")
    parser.add_argument("--baybe", metavar="PYTHON", help="an interpreter that has BayBE")
    parser.add_argument("--optimizers", metavar="PYTHON", help="an interpreter that has pymoo and mealpy")
    parser.add_argument("--at-limits", action="store_true", help="time the pages and commands on the largest trial too")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    trials = cache(lambda: list(accuracy.measured_trials(given.trials)))
    baybe = cache(lambda: peers.Baybe(given.baybe or peers.python_with("baybe")))

    def script(name: str, *arguments: str) -> None:
        subprocess.run([sys.executable, Path(__file__).with_name(name), *arguments], check=True)

    parts = {
        "accuracy": lambda: accuracy.errors(trials(), baybe()),
        "ranges": lambda: accuracy.coverage(trials()),
        "noise": lambda: accuracy.noise(trials()),
        "speed": lambda: speed.beside_baybe(baybe()),
        "large": speed.large_analysis,
        "optimizers": lambda: script(
            "optimizers.py", "--seeds", "3", "--peers", given.optimizers or peers.python_with("optimizers")
        ),
        "pages": lambda: pages.pages(given.at_limits),
        "commands": lambda: pages.commands(given.at_limits),
        "reading": lambda: script("reading.py"),
        "load": load.load,
        "limits": lambda: script("limits.py", "parsers", "inputs", *(["export"] if given.at_limits else [])),
    }
    for part in given.parts or PARTS:
        print(f"\n{part}", flush=True)
        parts[part]()


if __name__ == "__main__":
    main()
