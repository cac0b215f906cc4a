"""How long a spreadsheet takes to read, and how much memory.

    python benchmarks/reading.py [ROWS...]

Each file is read by a fresh process, imports included. Memory is the peak of that process and its child together.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import xlsxwriter

HEADER = (
    "Genotype",
    "BA (mg/L)",
    "NAA (mg/L)",
    "Sucrose (g/L)",
    "Jar",
    "Shoots",
    "Length (cm)",
    "Weight (mg)",
    "Rooted",
    "Browning",
)
READ = """
import sys
from pathlib import Path
from app.sheets import read
reading = read(Path(sys.argv[1]).read_bytes(), sys.argv[1])
assert reading.ready and len(reading.trial.observations) == int(sys.argv[2]), (reading.problems, reading.questions)
"""


def rows(count: int) -> Iterator[tuple[float | str, ...]]:
    """Up to 1,000 treatments, with a weight that differs in nearly every row. Browning is a share."""
    rng = random.Random(0)
    treatments = min(count // 5, 1000)
    for i in range(count):
        jar, t = divmod(i, treatments)
        settings = (f"Clone {t // 250}", t % 10 / 2, t // 10 % 5 / 10, 10 + t // 50 % 5 * 10)
        sizes = (rng.randrange(12), round(rng.uniform(1, 9), 1), round(rng.uniform(50, 900), 4))
        yield (*settings, jar + 1, *sizes, rng.choice(["yes", "no"]), rng.randrange(21) / 20)


def write_csv(path: Path, count: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *((*row[:-1], f"{row[-1]:.0%}") for row in rows(count))])


def write_xlsx(path: Path, count: int) -> None:
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.set_column(len(HEADER) - 1, len(HEADER) - 1, None, workbook.add_format({"num_format": "0%"}))
        for i, row in enumerate([HEADER, *rows(count)]):
            sheet.write_row(i, 0, row)


def measure(path: Path, count: int) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and megabytes."""
    before, start, peak = psutil.Process().cpu_times(), time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-c", READ, str(path), str(count)])
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children())))
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, f"reading {path.name}")
    after = psutil.Process().cpu_times()
    spent = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, spent, peak / 1024**2


def main() -> None:
    print(f"{'Rows':>8} {'Format':>7} {'Seconds':>8} {'CPU':>6} {'MB':>5}")
    with tempfile.TemporaryDirectory() as folder:
        for count in map(int, sys.argv[1:] or ["1000", "100000"]):
            for suffix, write in ((".csv", write_csv), (".xlsx", write_xlsx)):
                path = Path(folder, f"trial{suffix}")
                write(path, count)
                seconds, spent, megabytes = measure(path, count)
                print(f"{count:8,} {suffix:>7} {seconds:8.2f} {spent:6.2f} {megabytes:5.0f}")


if __name__ == "__main__":
    main()
