import ssl

import pytest
import trustme

from modulo7 import Library
from modulo7.cluster import songs
from modulo7.cluster.connection import Connection
from modulo7.cluster.songs import SongIndex, Write
from modulo7.errors import ClusterError, UsageError
from modulo7.schema import VectorDialect
from modulo7.settings import Settings
from tests.cluster.fake import fake_server

OPENSEARCH = {"version": {"number": "3.5.0", "distribution": "opensearch"}}


def connect(url, **settings):
    return Connection(Settings.load(url=url, **settings))


def test_tls_is_verified(tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with fake_server(lambda _: (200, OPENSEARCH), context) as url:
        with pytest.raises(ClusterError, match="MODULO7_CA_CERTS"):
            connect(url).request("GET", "/")
        assert connect(url, ca_certs=tmp_path / "ca.pem").request("GET", "/") == OPENSEARCH


def test_credentials_come_from_the_environment_and_stay_out_of_messages(monkeypatch):
    def answer(request):
        return (
            (200, OPENSEARCH)
            if request.headers["Authorization"] == "Basic bWU6cmlnaHQ="
            else (401, "Unauthorized")
        )

    with fake_server(answer) as url:
        with pytest.raises(ClusterError, match="did not accept the credentials") as refusal:
            connect(url.replace("//", "//me:hunter2@")).request("GET", "/")
        assert "hunter2" not in str(refusal.value)
        monkeypatch.setenv("MODULO7_USER", "me")
        monkeypatch.setenv("MODULO7_PASSWORD", "right")
        assert connect(url).request("GET", "/") == OPENSEARCH


def test_credentials_are_not_sent_in_the_clear(monkeypatch):
    monkeypatch.setattr("modulo7.cluster.connection._is_loopback", lambda _: False)
    with fake_server(lambda _: (200, OPENSEARCH)) as url, pytest.raises(UsageError, match="unencrypted"):
        connect(url, api_key="secret").request("GET", "/")


@pytest.mark.parametrize("answer", [(200, "<html>"), (404, "<html>")])
def test_another_kind_of_server(answer):
    with fake_server(lambda _: answer) as url, pytest.raises(ClusterError, match="OpenSearch"):
        Library(url=url).sql("select *")


def test_a_closed_port():
    with fake_server(None) as url:
        pass
    with pytest.raises(ClusterError, match=f"Cannot reach OpenSearch at {url}"):
        Library(url=url).sql("select *")


@pytest.mark.parametrize(
    ("root", "plugins", "dialect"),
    [
        (OPENSEARCH, [], VectorDialect.SCRIPT),
        (OPENSEARCH, [{"component": "opensearch-knn"}], VectorDialect.KNN_PLUGIN),
        (
            {"version": {"number": "9.1.0"}, "tagline": "You Know, for Search"},
            [],
            VectorDialect.ELASTICSEARCH,
        ),
    ],
)
def test_the_cluster_is_asked_for_its_dialect(root, plugins, dialect):
    with fake_server(lambda request: (200, root if request.path == "/" else plugins)) as url:
        assert connect(url).vector_dialect() is dialect


@pytest.mark.parametrize(("timed_out", "failed"), [(True, 0), (False, 1)])
def test_a_partial_answer_is_an_error(timed_out, failed):
    answer = {"timed_out": timed_out, "_shards": {"failed": failed}}
    with fake_server(lambda _: (200, answer)) as url, pytest.raises(ClusterError, match="only part"):
        SongIndex(connect(url), "songs").search({})


def item(status, reason=None):
    return {"index": {"status": status} | ({"error": {"type": "t", "reason": reason}} if reason else {})}


def test_bulk_items_are_retried_or_reported(monkeypatch):
    monkeypatch.setattr(songs, "_RETRY_PAUSES", (0, 0))
    answers = [
        (200, {"items": [item(201), item(429, "busy"), item(400, "bad value")]}),
        (200, {"items": [item(201)]}),
    ]
    bodies = []
    with fake_server(lambda request: bodies.append(request.body) or answers.pop(0)) as url:
        rejected = SongIndex(connect(url), "songs").write([Write(name, b"{}") for name in "abc"])
    assert rejected == {"c": "bad value"}
    assert bodies[1] == b'{"index":{"_id":"b"}}\n{}\n'


@pytest.mark.parametrize(
    ("reason", "message"), [("busy", "too busy"), ("exceeded flood-stage watermark", "disk is full")]
)
def test_writes_that_cannot_succeed_raise(monkeypatch, reason, message):
    monkeypatch.setattr(songs, "_RETRY_PAUSES", (0, 0))
    with (
        fake_server(lambda _: (200, {"items": [item(429, reason)]})) as url,
        pytest.raises(ClusterError, match=message),
    ):
        SongIndex(connect(url), "songs").write([Write("a", b"{}")])


@pytest.mark.parametrize(
    "settings", [{"db": "*"}, {"db": "a,b"}, {"db": "a.1"}, {"url": "host:9200"}, {"url": "http://h:x"}]
)
def test_bad_settings(settings):
    with pytest.raises(UsageError):
        Library(**settings)
