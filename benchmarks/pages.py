"""Every page, API call and command, on a small trial and a large one."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from serving import EXPLANT, analysed, server
from trials import simulated

from app.resources import EXAMPLES

TABS = (
    "",
    "/trade-offs",
    "/models",
    "/explore",
    "/explore/prediction",
    "/data",
    "/rows/new",
    "/next",
    "/validation/new",
)
DOWNLOADS = ("/report", "/data.csv", "/data.xlsx", "/tables/front.xlsx", "/export")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    result = work()
    if isinstance(result, httpx.Response):
        result.raise_for_status()
    return time.perf_counter() - started


def _trial(client: httpx.Client, title: str, content: bytes) -> None:
    print(f"{title} (first time, and the median of three more)")

    def show(name: str, work: Callable[[], object], again: int = 3) -> None:
        first, later = seconds(work), [seconds(work) for _ in range(again)]
        print(f"  {name:34} {first:7.3f} s" + (f" {median(later):7.3f} s" if later else ""), flush=True)

    uploads: list[httpx.Response] = []
    show(
        "Upload to the Check page",
        lambda: uploads.append(client.post("/uploads", files={"file": ("a.csv", content)})),
        0,
    )
    started = time.perf_counter()
    home = client.post(uploads[0].url, data={"action": "analyse"}).raise_for_status().url.path
    analysed(client, int(home.rpartition("/")[2]))
    print(f"  {'Analyse to the answer':34} {time.perf_counter() - started:7.3f} s")
    for path in ("/", *(home + tab for tab in TABS), f"/api{home}"):
        show(path, partial(client.get, path))
    for path in (f"/api{home}/suggestions", *(home + each for each in DOWNLOADS)):
        show(path, partial(client.get, path), 0)


def pages(at_limits: bool) -> None:
    sizes = {"12 treatments": (12, 2, 2), "1,000 treatments, 10 factors, 5 responses": (1000, 10, 5)}
    sizes |= {"2,000 treatments, 40 factors, 30 responses, 60,000 rows": (2000, 40, 30, 30)} if at_limits else {}
    with TemporaryDirectory() as folder:
        for title in ("Start to the first page, on a new database", "Start to the first page"):
            started = time.perf_counter()
            with server(Path(folder)):
                print(f"{title}: {time.perf_counter() - started:.2f} s")
        with server(Path(folder)) as client:
            time.sleep(5)  # As long as it takes a person to choose a file.
            _trial(client, "Chrysanthemum", (EXAMPLES / "chrysanthemum.csv").read_bytes())
            for title, size in sizes.items():
                _trial(client, title, simulated(*size))


def commands() -> None:
    with TemporaryDirectory() as folder:
        small, paper = Path(folder) / "small.csv", EXAMPLES / "chrysanthemum.csv"
        small.write_bytes(simulated(12, 2, 2))
        runs = [[name, small] for name in ("read", "analyse", "suggest")] + [["predict", small, "--at", small]]
        runs += [["design", "--range", "BA (mg/L)=0:2"], ["recipe", "--set", "BA (mg/L)=1"], ["compare", paper]]
        for arguments in runs:
            run = partial(subprocess.run, [*EXPLANT, *arguments], check=True, capture_output=True)
            print(
                f"explant {arguments[0]}: {median(seconds(run) for _ in range(1 if paper in arguments else 3)):.2f} s"
            )
