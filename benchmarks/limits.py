"""How long awkward inputs take to refuse, and how long /health takes meanwhile.

    python benchmarks/limits.py [parsers] [inputs] [export]

`parsers` fuzzes the text parsers for time. `export` analyses a simulated trial at the limits, which takes minutes.
"""

import gzip
import io
import random
import sys
import threading
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
import xlsxwriter

sys.path.append(str(Path(__file__).parents[1]))

from pages import LIMITS
from serving import server
from trials import simulated

from app.lab.trial.capacity import MAX_CELL
from tests.parsers import PARSERS, PIECES, parse
from tests.support import Page


def parsers() -> None:
    """Slow regular expressions show themselves on a short piece that is repeated, with an end that fails to match."""
    rng = random.Random(0)
    pieces = [*PIECES, *("".join(rng.choices(PIECES, k=rng.randint(2, 3))) for _ in range(60))]
    print(f"The slowest of {len(pieces)} texts that fill a cell, in CPU seconds")
    for name in PARSERS:
        parse(name, "1")
        timings = []
        for piece in pieces:
            started = time.process_time()
            parse(name, piece * ((MAX_CELL - 20) // len(piece)) + "!")
            timings.append((time.process_time() - started, piece))
        print(f"{name:32}{max(timings)[0]:7.3f}  {max(timings)[1]!r}", flush=True)


def watched(title: str, client: httpx.Client, send: Callable[[], httpx.Response]) -> httpx.Response:
    """Print the request's time, the slowest /health meanwhile, and the most memory of the server with its children."""
    done, health, memory = threading.Event(), [0.0], [0]

    def watch() -> None:
        while not done.is_set():
            health.append(client.get("/health").elapsed.total_seconds())
            with suppress(psutil.Error):
                memory.append(sum(each.memory_info().rss for each in psutil.Process().children(recursive=True)))
            done.wait(0.05)

    watcher = threading.Thread(target=watch)
    watcher.start()
    started = time.perf_counter()
    response = send()
    seconds = time.perf_counter() - started
    done.set()
    watcher.join()
    figures = f"{seconds:7.2f} s  health {max(health):.2f} s {max(memory) / 2**20:6.0f} MB"
    print(f"{title:48}{response.status_code} {figures} {len(response.content) / 1000:7.0f} kB", flush=True)
    return response


def sheets_of_results(count: int) -> bytes:
    rng, data = random.Random(0), io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        for number in range(count):
            sheet = book.add_worksheet(f"Round {number + 1}")
            for row, cells in enumerate([["BA", "Shoots"], *([dose, rng.randrange(20)] for dose in range(12))]):
                sheet.write_row(row, 0, cells)
    return data.getvalue()


def one_huge_cell() -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sheets_of_results(1))) as plain, zipfile.ZipFile(data, "w") as huge:
        for name in plain.namelist():
            huge.writestr(name, plain.read(name).replace(b"Shoots", b"a" * 50_000_000), zipfile.ZIP_DEFLATED)
    return data.getvalue()


def empty_lists(start: str) -> bytes:
    return gzip.compress(f'{{"format":"explant-experiment","version":1,{start}'.encode() + b"[]," * 83_000_000)


def analysed(client: httpx.Client, content: bytes) -> str:
    upload = client.post("/api/uploads", files={"file": ("trial.csv", content)}).raise_for_status().json()
    experiment = client.post(f"/api/uploads/{upload['id']}/analyse").raise_for_status().json()
    path = f"/experiments/{experiment['id']}"
    while client.get(f"/api{path}").json()["busy"]:
        time.sleep(1)
    return path


def inputs() -> None:
    files = {
        "An ordinary file, the first": ("/uploads", simulated(12, 2, 2)),
        "An ordinary file, the second": ("/uploads", simulated(12, 2, 2, seed=1)),
        "A header of 30,000 letters": ("/uploads", b"BA," + b"a" * 30_000 + b"\n1,2\n2,3"),
        "50,000 spaces in a .txt": ("/uploads", b"BA  Shoots\n1" + b" " * 50_000 + b"2\n2  3"),
        "A workbook with one 50 MB cell": ("/uploads", one_huge_cell()),
        "A workbook of 1,000 sheets": ("/uploads", sheets_of_results(1000)),
        "A workbook of 200 sheets": ("/uploads", sheets_of_results(200)),
        "An export of 250 MB of empty rows": (
            "/import",
            empty_lists('"tables":{"experiments":{"columns":["name"],"rows":['),
        ),
        "An export with those lists in one value": ("/import", empty_lists('"shelf":[')),
    }
    with TemporaryDirectory() as folder, server(Path(folder)) as client:
        path = analysed(client, simulated(12, 2, 2))
        for title, (url, content) in files.items():
            watched(title, client, lambda url=url, content=content: client.post(url, files={"file": ("a", content)}))
        plan = Page(client.get("/plan?template=")).form("/plan")
        plan |= {"name": "Large", "r0-name": "Shoots"}
        for number in range(40):
            plan |= {f"n{number}-name": f"Additive {number}", f"n{number}-low": "0", f"n{number}-high": "9"}
        at = {f"Additive {number} (mg/L)": 1.0 for number in (1, 2)}
        lists = b'{"treatments":[' + b"[]," * 6_000_000 + b"[]]}"
        as_json = {"Content-Type": "application/json"}
        requests = {
            "20,000 digits and x in a number box": lambda: client.get(f"{path}/next?vessels={'1' * 20_000}x"),
            "5,000 [ in a link's settings": lambda: client.get(f"{path}/data?treatment={'[' * 5000}"),
            "A name of 5,000 characters": lambda: client.post(f"{path}/manage", data={"name": "n" * 5000}),
            "A form of 99,000 boxes": lambda: client.post("/plan", data={f"n{n}-name": "" for n in range(99_000)}),
            "18 MB of empty lists to the API": lambda: client.post(
                f"/api{path}/predictions", content=lists, headers=as_json
            ),
            "70,000 wrong values to the API": lambda: client.post(
                f"/api{path}/predictions",
                json={"treatments": [{"a": []}] * 1900 + [dict.fromkeys(map(str, range(70_000)))]},
            ),
            "JSON nested 100,000 deep": lambda: client.post(
                f"/api{path}/predictions", content=b"[" * 100_000, headers=as_json
            ),
            "2,000 predictions": lambda: client.post(f"/api{path}/predictions", json={"treatments": [at] * 2000}),
            "200 suggestions": lambda: client.get(f"/api{path}/suggestions?count=200"),
            "A plan of 40 factors in 2,000 vessels": lambda: client.post("/plan", data=plan | {"vessels": "2000"}),
        }
        for title, send in requests.items():
            watched(title, client, send)


def export() -> None:
    with TemporaryDirectory() as folder:
        with server(Path(folder, "source")) as client:
            path = analysed(client, simulated(*LIMITS))
        with server(Path(folder, "source"), "--no-worker") as client:
            trial = simulated(*LIMITS, seed=1)
            watched("Check, at the limits", client, lambda: client.post("/uploads", files={"file": ("a.csv", trial)}))
        with server(Path(folder, "source"), "--no-worker") as client:
            content = watched("Export, at the limits", client, lambda: client.get(f"{path}/export")).content
        with server(Path(folder, "target"), "--no-worker") as client:
            watched("Import, at the limits", client, lambda: client.post("/import", files={"file": ("a", content)}))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("parsers", "inputs"):
        {"parsers": parsers, "inputs": inputs, "export": export}[part]()
