import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from modulo7.cli import modulo7
from modulo7.settings import Settings

ROOT = Path(__file__).resolve().parents[1]
COMPOSE = ROOT / "docker" / "compose.yaml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]
DOCKERFILE = (ROOT / "docker" / "Dockerfile").read_text()


@pytest.mark.parametrize("name", ["opensearch", "dashboards", "modulo7"])
def test_servers_are_checked_and_on_loopback(name):
    assert SERVICES[name]["healthcheck"]["test"]
    assert [port.partition(":")[0] for port in SERVICES[name]["ports"]] == ["127.0.0.1"]


def test_versions_are_pinned():
    versions = {SERVICES[name]["image"].partition(":")[2] for name in ("opensearch", "dashboards")}
    assert versions == {Settings().opensearch_version}
    (base,) = set(re.findall(r"^FROM (\S+)", DOCKERFILE, re.MULTILINE))
    assert re.match(r"python:\d+\.\d+\.\d+-", base)


@pytest.mark.parametrize("name", ["modulo7", "index"])
def test_music_is_read_only_and_the_user_ordinary(name):
    assert SERVICES[name]["volumes"][1].items() >= {"target": "/music", "read_only": True}.items()
    assert re.findall(r"^USER (\S+)", DOCKERFILE, re.MULTILINE) == ["1000:1000"]


def test_no_secret_is_committed():
    settings = [pair for service in SERVICES.values() for pair in service["environment"].items()]
    assert [
        name for name, value in settings if re.search("PASSWORD|TOKEN|KEY", name) and value[0] != "$"
    ] == []


def test_serve_takes_the_containers_arguments():
    name, *arguments = SERVICES["modulo7"]["command"]
    given = modulo7.commands[name].make_context(name, arguments).params
    assert (given["host"], given["public"]) == ("0.0.0.0", False)
    assert SERVICES["modulo7"]["environment"]["MODULO7_TOKEN"].startswith("${MODULO7_TOKEN:?")
    assert SERVICES["modulo7"]["ports"][0].endswith(f":{given['port']}")


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose")
def test_compose_accepts_the_file(tmp_path):
    command = ["docker-compose", "-f", COMPOSE, "config", "--format", "json"]
    environment = os.environ | {"MUSIC": str(tmp_path), "MODULO7_TOKEN": "a-token-for-this-test"}
    services = json.loads(subprocess.check_output(command, env=environment))["services"]
    assert services["index"]["volumes"][1]["source"] == str(tmp_path)
    assert services["modulo7"]["build"]["context"] == str(ROOT)
    refused = subprocess.run(command, env=environment | {"MUSIC": ""}, capture_output=True, text=True)
    assert "Set MUSIC" in refused.stderr
