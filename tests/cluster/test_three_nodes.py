"""A real cluster on loopback, which loses a node."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from uuid import uuid4

import psutil
import pytest

from modulo7 import Library
from modulo7.cluster.node import LocalNode, configuration
from modulo7.errors import ClusterError
from modulo7.settings import Settings
from tests.tunes import abc_tune

pytestmark = pytest.mark.slow


@pytest.fixture
def nodes(tmp_path, monkeypatch):
    """The first node founds the cluster, and the others join it."""
    version, started = Settings.load().opensearch_version, []
    common = configuration.SETTINGS | {"discovery.type": "zen", "cluster.name": uuid4().hex}
    discovery = {"cluster.initial_cluster_manager_nodes": ["0"], "discovery.seed_hosts": []}
    try:
        for name in "012":
            monkeypatch.setattr(configuration, "SETTINGS", common | discovery | {"node.name": name})
            started.append(LocalNode(tmp_path / name, version=version, heap_mb=384))
            started[-1].start()
            founder = started[0].status().log_file.with_name("transport.ports")
            discovery = {"discovery.seed_hosts": founder.read_text().split()}
        yield started
    finally:
        for node in started:
            node.stop()


def wait_until(library, status, nodes):
    """The request fails while there is no manager, and after 30 seconds."""
    path, deadline = f"/_cluster/health/{library.database.songs.name}", time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(ClusterError):
            library.database.connection.request(
                "GET", path, wait_for_status=status, wait_for_nodes=str(nodes)
            )
            return
        time.sleep(0.2)
    pytest.fail(f"The cluster did not become {status}.")


def answers(library):
    """Ask by paging, in one search and by melody. An error gives None."""
    questions = (
        lambda: sorted(hit["_id"] for hit in library.database.songs.scan({"_source": False}, size=10)),
        lambda: sorted(hit.id for hit in library.sql("select *")),
        lambda: sorted(hit.title for hit in library.melody("G4 A4 B4 G4 G4 A4 B4 G4 B4 C5 D5")[:2]),
    )
    found = []
    for question in questions:
        try:
            found.append(question())
        except ClusterError:
            found.append(None)
    return found


def test_losing_a_node_never_gives_a_partial_answer(nodes, tunes_folder, tmp_path):
    url, stop = nodes[2].start(), Event()
    safe, bare = (Library(f"copies{n}", url, shards=3, replicas=n, workers=1) for n in (1, 0))
    request = safe.database.connection.request
    for library in (safe, bare):
        assert library.index(tunes_folder).added == 67
    wait_until(safe, "green", nodes=3)
    assert {shard["node"] for shard in request("GET", "/_cat/shards/modulo7-copies0", format="json")} == {
        *"012"
    }
    whole = {library: answers(library) for library in (safe, bare)}
    for paged, selected, sung in whole.values():
        assert (len(paged), selected, sung) == (67, paged, ["Bruder Jakob", "Frère Jacques"])

    def keep_asking(library):
        heard = []
        while not stop.is_set():
            heard.append(answers(library))
        return heard

    with ThreadPoolExecutor() as pool:
        asking = {library: pool.submit(keep_asking, library) for library in whole}
        try:
            time.sleep(2)
            # It is the cluster's manager too.
            psutil.Process(nodes[0].status().pid).kill()
            wait_until(safe, "yellow", nodes=2)
            time.sleep(5)
        finally:
            stop.set()
    for library, heard in asking.items():
        assert heard.result()
        for found in heard.result():
            assert all(answer in (None, right) for answer, right in zip(found, whole[library], strict=True))
    assert answers(safe) == whole[safe]
    assert answers(bare) == [None] * 3
    (tmp_path / "new.abc").write_text(abc_tune("New"))
    assert safe.index(tmp_path / "new.abc").added == 1
    assert safe.reindex().songs == 68
