"""A real Postgres server of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from uuid import uuid4

import psycopg

from tests.support import free_port, require

PASSWORD = uuid4().hex


class Postgres:
    def __init__(self):
        found = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
        require(found, "no Postgres: install it, so that initdb is on the PATH")
        self.programs, self.port = Path(found).parent, free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="explant-postgres-"))
        # Postgres refuses to run as root.
        self.user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--username=explant", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "-N")
        self.start()

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300"
        options += " -c fsync=off"  # Tests crash the server but never the machine, so its cache is as good as a disk.
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, name):
        return f"postgresql://explant:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self, template="template0"):
        name = f"test_{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)
