"""Stale records, bad settings and broken installs. None of these starts OpenSearch."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from modulo7.cluster.node import LocalNode, download
from modulo7.cluster.node.programs import Programs, installed
from modulo7.errors import ClusterError, UsageError


def record(home, text):
    (home / "node").mkdir()
    (home / "node" / "state.json").write_text(text)


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "null", "{}", '{"pid": "x"}', '{"pid": -1}', '{"pid": 1e99}']
)
def test_a_damaged_record_names_no_node(tmp_path, text):
    record(tmp_path, text)
    node = LocalNode(tmp_path)
    assert (node.status().running, node.stop()) == (False, False)


def test_a_reused_pid_is_left_alone(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        record(tmp_path, json.dumps({"pid": other.pid, "url": "unused", "version": "3.5.0"}))
        node = LocalNode(tmp_path)
        assert (node.status().url, node.stop()) == (None, False)
        other.communicate(b"\n")
    assert other.returncode == 0


def test_status_and_stop_create_nothing(tmp_path):
    node = LocalNode(tmp_path / "home")
    assert (node.status().running, node.stop(), list(tmp_path.iterdir())) == (False, False, [])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"version": "latest"}, "not an OpenSearch version"),
        ({"version": "../3.5.0"}, "not an OpenSearch version"),
        ({"heap_mb": 0}, "too small"),
    ],
)
def test_bad_settings_are_refused(tmp_path, settings, cause):
    with pytest.raises(UsageError, match=cause):
        LocalNode(tmp_path, **settings)


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(ClusterError, match="Cannot start OpenSearch in"):
        LocalNode(tmp_path / "home").start()


@pytest.fixture
def fetches(tmp_path, monkeypatch):
    """Replace the network by a list of faults, one for each fetch; None lets a fetch succeed."""
    faults = []

    async def fetch(specs, folder, scratch):
        programs = Programs(folder, "3.5.0")
        for made in (scratch, programs.java, programs.opensearch / "lib", programs.opensearch / "modules"):
            made.mkdir(parents=True)
        await asyncio.sleep(0.05)
        if fault := faults.pop(0):
            raise fault

    monkeypatch.setenv("MODULO7_CACHE", str(tmp_path))
    monkeypatch.setattr(download, "_fetch", fetch)
    return faults


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (Exception("reset"), ClusterError)]
)
def test_a_broken_install_is_done_again(fetches, fault, raised):
    fetches += [fault, None]
    with pytest.raises(raised):
        installed("3.5.0")
    assert installed("3.5.0").is_complete()
    assert fetches == []


def test_the_remains_of_a_killed_install_are_replaced(fetches):
    fetches += [None, None]
    installed("3.5.0").receipt.unlink()
    assert installed("3.5.0").is_complete()
    assert fetches == []


def test_installs_at_once_fetch_once(fetches):
    fetches.append(None)
    with ThreadPoolExecutor() as threads:
        assert all(programs.is_complete() for programs in threads.map(installed, ["3.5.0"] * 3))


def test_an_install_works_inside_an_event_loop(fetches):
    async def notebook_cell():
        return installed("3.5.0")

    fetches.append(None)
    assert asyncio.run(notebook_cell()).is_complete()
