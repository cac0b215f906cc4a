"""The commands and settings of docker-compose.yml, run as plain processes, with the manual's API example."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import yaml

from tests.postgres import PASSWORD
from tests.support import COMMAND, PEAKED, Server, wait_until

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text("utf-8"))["services"]


def test_no_password_has_a_default_and_the_database_is_not_published():
    passwords = [v for service in SERVICES.values() for k, v in service["environment"].items() if "PASSWORD" in k]
    assert len(passwords) == 3
    assert all(value.startswith("${POSTGRES_PASSWORD:?") for value in passwords)
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["web"]


def test_the_containers_take_the_labs_time_zone_or_else_the_machines():
    for name in ("web", "worker"):
        default = re.fullmatch(r"\$\{TZ:-(.+)}", SERVICES[name]["environment"]["TZ"])[1]
        assert f"/etc/localtime:{default}:ro" in SERVICES[name]["volumes"]


def test_the_compose_services_serve_a_lab(postgres, tmp_path):
    web, database = Server(tmp_path), postgres.new_database().partition("@")[2]
    given = {"EXPLANT_URL": web.url, "POSTGRES_PASSWORD": PASSWORD, "TZ": "Asia/Kolkata"}

    def local(text):
        """What Compose would fill in, with this machine's addresses for the containers'."""
        text = text.replace("0.0.0.0", "127.0.0.1").replace("8000", str(web.port)).replace("db/explant", database)
        return re.sub(r"\$\{(\w+):[?-].*}", lambda match: given[match[1]], text)

    def run(service, command):
        program = COMMAND if command[0] == "explant" else [sys.executable]
        environment = os.environ | {"EXPLANT_DATA": str(tmp_path / "data"), "no_proxy": "*"} | settings[service]
        return subprocess.run(
            [*program, *command[1:]], env=environment, capture_output=True, encoding="utf-8", check=False
        )

    settings = {name: {k: local(v) for k, v in SERVICES[name]["environment"].items()} for name in ("web", "worker")}
    worker = Server(tmp_path, **settings["worker"])
    web.environment |= settings["web"]
    try:
        worker.start(*SERVICES["worker"]["command"][1:])
        web.start(*map(local, SERVICES["web"]["command"][1:]))
        for service in ("web", "worker"):
            wait_until(lambda s=service: run(s, [*map(local, SERVICES[s]["healthcheck"]["test"][1:])]).returncode == 0)
        assert httpx.get(f"{web.url}/api/experiments", trust_env=False).status_code == 401

        link = run("web", ["explant", "user", "add", "admin"]).stdout.split()[-1]
        with httpx.Client(base_url=web.url, headers={"Origin": web.url}, trust_env=False, timeout=60) as browser:
            browser.post("/login", data={"link": link.partition("=")[2], "password": PASSWORD, "again": PASSWORD})
            token = re.search(r"<code>([\w-]+)</code>", browser.post("/account/tokens").text)[1]
        (tmp_path / "trial.csv").write_text(PEAKED)
        example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL)[1]
        settings["web"]["EXPLANT_TOKEN"] = token
        done = run("web", ["python", "-c", example, str(tmp_path / "trial.csv")])
        assert done.stdout.startswith("Try BA "), done.stderr
        assert run("web", ["explant", "backup", str(tmp_path / "lab.backup")]).returncode == 0
    finally:
        worker.stop()
        web.stop()
    assert not any(secret in web.log.read_text("utf-8") for secret in (PASSWORD, token, link.partition("=")[2]))
