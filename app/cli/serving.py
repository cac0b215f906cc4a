"""`explant serve` and `explant worker`."""

import contextlib
import logging
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from pathlib import Path

from app import worker
from app.cli.commands.administering import link
from app.errors import UserError
from app.services.workspace import Workspace, load_installation, open_workspace
from app.settings import Installation, is_loopback


def serve(host: str, port: int, data: Path | None, browser: bool, with_worker: bool) -> None:
    _check_port(host, port)
    workspace = open_workspace(data)
    shared = not is_loopback(host) or workspace.installation.url is not None
    level = logging.INFO if shared else logging.WARNING
    worker.start_logging(level)
    working = _supervised_worker(workspace.installation, level) if with_worker else contextlib.nullcontext()
    with working, contextlib.suppress(KeyboardInterrupt):
        import uvicorn

        from app.web import create_app

        # Uvicorn's access log would print one-time links, so the app keeps its own.
        app = create_app(workspace, shared)
        config = uvicorn.Config(app, host, port, log_level="warning", access_log=False, timeout_graceful_shutdown=2)
        server = uvicorn.Server(config)
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        address = workspace.installation.origin or f"http://{name}:{port}"

        def announce() -> None:
            while not server.started:
                time.sleep(0.02)
            _announce(workspace, address, shared)
            if browser and not shared:
                webbrowser.open(address)

        threading.Thread(target=announce, daemon=True).start()
        server.run()


def _announce(workspace: Workspace, address: str, shared: bool) -> None:
    from app.services import accounts

    place = "Postgres" if workspace.installation.database_url else workspace.installation.data
    print(f"Explant is at {address}, with its data in {place}. Ctrl-C stops it.", flush=True)
    if shared and not accounts.exist(workspace):
        # A link is a secret, so it goes to a person's screen and never to a log.
        how = link(address, accounts.first_link(workspace)) if sys.stdout.isatty() else "Run: explant user add NAME"
        print(f"There is no administrator yet. {how}", flush=True)


def work(data: Path | None) -> None:
    installation = open_workspace(data).installation
    with _supervised_worker(installation, logging.INFO), contextlib.suppress(KeyboardInterrupt):
        print("The worker is waiting for jobs. Ctrl-C stops it.", flush=True)
        while True:
            time.sleep(1)


def check_worker(data: Path | None) -> None:
    from app.services import heartbeats

    if socket.gethostname() not in heartbeats.live_hosts(Workspace(load_installation(data))):
        raise UserError("No worker is running on this machine.")


def _check_port(host: str, port: int) -> None:
    """Report a clash before anything else starts."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError:
        why = f"Port {port} of {host} can't be used. Explant may be running already."
        raise UserError(why, "Open it in the browser, or choose another with --port.") from None


@contextlib.contextmanager
def _supervised_worker(installation: Installation, log_level: int) -> Iterator[None]:
    """Keep one worker running, since a job can take its worker down with it."""
    stopping = threading.Event()

    def supervise() -> None:
        process = worker.spawn(worker.work, installation, log_level)
        while not stopping.wait(1):
            if not process.is_alive():
                process = worker.spawn(worker.work, installation, log_level)
        process.kill()
        process.join()

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
