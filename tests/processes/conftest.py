import httpx
import pytest

from tests.support import Server


@pytest.fixture
def start(workspace):
    """Starts `explant` processes on the test's own installation, and stops them afterwards."""
    running, installation = [], workspace.installation

    def start(*arguments, own_folder=False):
        """A worker with a folder of its own stands for one on another machine."""
        folder = installation.data.parent
        if own_folder and installation.database_url:
            (folder := folder / f"machine-{len(running)}").mkdir()
        server = Server(folder, EXPLANT_DATABASE_URL=installation.database_url or "", EXPLANT_WORKER_TIMEOUT="3")
        serving = ("--port", str(server.port), "--no-browser") if "worker" not in arguments else ()
        running.append(server)
        server.start(*arguments, *serving)
        server.http = httpx.Client(base_url=server.url, trust_env=False, timeout=90)
        return server

    yield start
    for server in running:
        server.stop()
