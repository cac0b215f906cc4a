"""`explant serve` and `explant worker`."""

import contextlib
import socket
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path

from app import worker
from app.errors import UserError
from app.services.workspace import Workspace
from app.settings import Installation, is_loopback


def serve(host: str, port: int, data: Path | None, browser: bool) -> None:
    listener = _listen(host, port)
    workspace = _open(data)
    with _supervised_worker(workspace.installation), contextlib.suppress(KeyboardInterrupt):
        import uvicorn

        from app.web import create_app

        config = uvicorn.Config(create_app(workspace), log_level="warning", timeout_graceful_shutdown=2)
        address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        print(f"Explant is at {address}, with its data in {workspace.installation.data}. Ctrl-C stops it.", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        uvicorn.Server(config).run([listener])


def work(data: Path | None) -> None:
    with _supervised_worker(_open(data).installation), contextlib.suppress(KeyboardInterrupt):
        print("The worker is waiting for jobs. Ctrl-C stops it.", flush=True)
        while True:
            threading.Event().wait(1)


def _open(data: Path | None) -> Workspace:
    workspace = Workspace(Installation(data=data) if data else Installation())
    workspace.prepare()
    return workspace


def _listen(host: str, port: int) -> socket.socket:
    """Take the port first, so that a clash is reported before anything else starts."""
    if not is_loopback(host):
        raise UserError("Explant has no accounts, so it serves only this computer.", "Leave out --host.", host)
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError:
        raise UserError(f"Port {port} is in use, perhaps by Explant itself.", "Choose another with --port.") from None


@contextlib.contextmanager
def _supervised_worker(installation: Installation) -> Iterator[None]:
    """Keep one worker running, since a job can take its worker down with it."""
    stopping = threading.Event()

    def supervise() -> None:
        process = worker.spawn(worker.work, installation)
        while not stopping.wait(1):
            if not process.is_alive():
                process = worker.spawn(worker.work, installation)
        process.kill()
        process.join()

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
