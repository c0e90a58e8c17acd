"""The life of a real node. Starts are slow, so the tests share one and leave it running."""

import json
import os
import shutil
import stat
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest

import modulo7
from modulo7.cluster.node import LocalNode
from modulo7.errors import ClusterError

HOME = "my music, é 音"
START = f"""
import os, pathlib, sys
from modulo7.cluster.node import LocalNode
os.umask(0o077)
print(LocalNode(pathlib.Path({HOME!a}), heap_mb=256).start())
print(sorted({{"rattler", "filelock"}} & set(sys.modules)))
"""
FOREIGN_SETTINGS = {
    "JAVA_HOME": "/no/java",
    "JAVA_TOOL_OPTIONS": "-XX:+NoSuchOption",
    "OPENSEARCH_JAVA_OPTS": "-Xmx1m",
    "OPENSEARCH_PATH_CONF": "/no/config",
    "LC_ALL": "C",
}


def call(url, method, path, body=None):
    with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        connection.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status, json.load(response)


def start_command(folder):
    environment = {**os.environ, **FOREIGN_SETTINGS, "PYTHONPATH": str(Path(modulo7.__file__).parents[1])}
    return subprocess.Popen(
        [sys.executable, "-c", START],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    folder.chmod(0o700)
    return folder


@pytest.fixture(scope="module")
def node(private):
    local = LocalNode(private / HOME, heap_mb=256)
    yield local
    local.stop()


@pytest.fixture(scope="module")
def first_outputs(private, node):
    # Reading to the end would hang if the node held either pipe.
    return [command.communicate() for command in [start_command(private), start_command(private)]]


@pytest.fixture
def url(node, first_outputs):
    return node.start()


def test_two_commands_at_once_start_one_node_that_outlives_them(node, first_outputs):
    assert [out.split("\n")[0] for out, _ in first_outputs] == [node.status().url] * 2
    assert sum(err.count("Starting OpenSearch") for _, err in first_outputs) == 1


def test_a_running_node_is_found_silently_with_light_imports(private, url):
    assert start_command(private).communicate() == (f"{url}\n[]\n", "")


def test_status_describes_the_node(private, node, url):
    status = node.status()
    assert (status.running, status.url, status.version) == (True, url, "3.5.0")
    assert status.data_folder.is_relative_to(private.resolve() / HOME)
    assert "started" in status.log_file.read_text(encoding="utf-8")


def test_it_listens_on_loopback_only(url):
    (info,) = call(url, "GET", "/_nodes/http,transport")[1]["nodes"].values()
    addresses = info["http"]["bound_address"] + info["transport"]["bound_address"]
    assert [address.rpartition(":")[0] for address in addresses] == ["127.0.0.1"] * 2
    assert not url.endswith(":9200")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX users and sessions")
def test_it_is_detached_and_unprivileged_and_opens_no_folder(private, node, url):
    status = node.status()
    assert os.getsid(status.pid) == status.pid
    assert 0 not in psutil.Process(status.pid).uids()
    folders = (private, private / HOME, status.data_folder)
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in folders] == [0o700] * 3


def test_a_write_never_creates_an_index(url):
    assert call(url, "PUT", "/absent/_doc/1", {"a": 1})[0] == 404


def test_a_copy_of_the_home_does_not_claim_the_node(private, node, url, tmp_path):
    (tmp_path / "node").mkdir()
    shutil.copy(private / HOME / "node" / "state.json", tmp_path / "node")
    copy = LocalNode(tmp_path)
    assert (copy.status().running, copy.stop(), node.status().running) == (False, False, True)


def test_after_a_kill_the_data_is_searchable_at_once(node, url):
    call(url, "PUT", "/tunes")
    call(url, "PUT", "/tunes/_doc/1", {"notes": 7})
    killed = psutil.Process(node.status().pid)
    killed.kill()
    while node.status().running:
        pass
    script = {"script_score": {"query": {"match_all": {}}, "script": {"source": "doc['notes'].value * 2"}}}
    _, found = call(node.start(), "POST", "/tunes/_search", {"query": script})
    assert [hit["_score"] for hit in found["hits"]["hits"]] == [14]
    assert node.status().pid != killed.pid


@pytest.mark.skipif(sys.platform == "win32", reason="open files cannot be deleted")
def test_deleting_the_home_gives_an_empty_node_and_stop_ends_it(private, node, url):
    call(url, "PUT", "/old")
    old = psutil.Process(node.status().pid)
    shutil.rmtree(private / HOME)
    assert call(node.start(), "GET", "/_cat/indices?format=json") == (200, [])
    assert not old.is_running() or old.status() == psutil.STATUS_ZOMBIE
    assert (node.stop(), node.status().running, node.stop()) == (True, False, False)


def test_a_failed_start_gives_its_cause(tmp_path):
    node = LocalNode(tmp_path, heap_mb=10**12)
    with pytest.raises(ClusterError, match=r"(?i)did not start: .*(heap|memory).* See .*console\.log"):
        node.start()
    assert not node.status().running
