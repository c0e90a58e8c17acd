import json
import ssl
from base64 import b64encode
from email import message_from_bytes
from itertools import combinations

import pytest
import trustme

from modulo7.cluster.connection import Connection
from modulo7.cluster.dashboards import Dashboards
from modulo7.errors import ClusterError, UsageError
from modulo7.mappings.dashboards import SavedObjects
from modulo7.plugins.contracts import Feature
from modulo7.schema import Schema
from modulo7.settings import Settings
from tests.cluster.fake import fake_server
from tests.conftest import scratch_library
from tests.tunes import BOOK, CHORALE

ONE = [{"type": "search", "id": "s"}]


@pytest.fixture(scope="module")
def songs(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboards")
    (folder / "book.abc").write_text(BOOK, encoding="utf-8")
    (folder / "chorale.krn").write_text(CHORALE)
    catalogue = tmp_path_factory.mktemp("catalogue") / "songs.csv"
    catalogue.write_text("file,raga,plays,shelf\nchorale.krn,Yaman,12,top\n")
    with scratch_library(url) as library:
        report = library.index(folder, metadata=catalogue)
        assert not report.failed
        assert not report.unmatched
        yield library


@pytest.fixture(scope="module")
def objects(songs):
    return songs.dashboards()


@pytest.fixture(scope="module")
def ask(songs):
    connection = Connection(songs.settings)
    yield connection.request
    connection.close()


def of_type(objects, kind):
    found = [one for one in objects if one.get("type") == kind]
    assert found
    return found


def leaves(value, path=""):
    """Each place in an object, through the JSON in its strings, with the value there."""
    if isinstance(value, str) and value.startswith(("{", '[{"', "[]")):
        yield from leaves(json.loads(value), f"{path}!")
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from leaves(part, f"{path}.{key}")
    elif isinstance(value, list):
        for part in value:
            yield from leaves(part, f"{path}[]")
    else:
        yield path, value


@pytest.mark.parametrize("kind", ["index-pattern", "search", "visualization", "dashboard"])
def test_shapes_match_a_real_export(objects, shared, kind):
    lines = (shared / "outside/schemas/haproxy-1.0.0.ndjson").read_text().splitlines()
    real = of_type(map(json.loads, lines), kind)
    known = {(path, type(value)) for one in real for path, value in leaves(one)}
    # The export has no source filter and no numeric histogram.
    known |= {(".attributes.sourceFilters![].value", str)}
    known |= {(".attributes.visState!.aggs[].params.interval", number) for number in (int, float)}
    known |= {(".attributes.visState!.aggs[].params.min_doc_count", bool)}
    required = set.intersection(*(set(one["attributes"]) for one in real))
    required -= {"timeFieldName", "timeFrom", "timeTo", "refreshInterval"}
    for one in of_type(objects, kind):
        assert {(path, type(value)) for path, value in leaves(one)} - known == set()
        assert required <= set(one["attributes"])
        assert one["migrationVersion"] == real[0]["migrationVersion"]


def test_references_resolve_and_panels_do_not_overlap(objects):
    seen = set()
    for one in objects:
        named = [value for path, value in leaves(one) if path.endswith("RefName")]
        assert named == [reference["name"] for reference in one["references"]]
        assert {(reference["type"], reference["id"]) for reference in one["references"]} <= seen
        assert (one["type"], one["id"]) not in seen
        seen.add((one["type"], one["id"]))
    for board in of_type(objects, "dashboard"):
        grids = [panel["gridData"] for panel in json.loads(board["attributes"]["panelsJSON"])]
        assert all(grid["x"] + grid["w"] <= 48 for grid in grids)
        assert all(a["x"] + a["w"] <= b["x"] or a["y"] + a["h"] <= b["y"] for a, b in combinations(grids, 2))


def test_every_aggregation_returns_buckets(objects, ask):
    patterns = {one["id"]: one["attributes"] for one in of_type(objects, "index-pattern")}
    for chart in of_type(objects, "visualization"):
        pattern = patterns[chart["references"][0]["id"]]
        metric, bucket = json.loads(chart["attributes"]["visState"])["aggs"]
        given, counted = bucket["params"], metric["type"] == "count"
        assert given["field"] in {f["name"] for f in json.loads(pattern["fields"]) if f["aggregatable"]}
        if bucket["type"] == "terms":
            options = {"size": given["size"], "order": {"_count" if counted else "1": given["order"]}}
        else:
            options = {
                "interval": 1 if given["interval"] == "auto" else given["interval"],
                "min_doc_count": 1,
            }
        inner = {} if counted else {"1": {metric["type"]: {"field": metric["params"]["field"]}}}
        aggs = {"2": {bucket["type"]: {"field": given["field"], **options}, "aggs": inner}}
        answer = ask("POST", f"/{pattern['title']}/_search", {"size": 0, "aggs": aggs})
        buckets = answer["aggregations"]["2"]["buckets"]
        assert buckets, chart["id"]
        assert counted or buckets[0]["1"]["value"] > 0, chart["id"]
    charted = {chart["id"].partition(":")[2] for chart in of_type(objects, "visualization")}
    assert {"plays", "shelf", "power_index", "thaat", "compositions-by-title"} <= charted
    assert "sentiment" not in charted


def test_listed_fields_are_as_the_cluster_reports_them(objects, ask):
    for pattern in of_type(objects, "index-pattern"):
        actual = ask("GET", f"/{pattern['attributes']['title']}/_field_caps", fields="*")["fields"]
        for field in json.loads(pattern["attributes"]["fields"]):
            assert actual[field["name"]][field["esTypes"][0]]["aggregatable"] == field["aggregatable"]


def test_searches_show_their_columns_and_nothing_internal(objects, ask):
    patterns = {one["id"]: one["attributes"] for one in of_type(objects, "index-pattern")}
    for search in of_type(objects, "search"):
        pattern, saved = patterns[search["references"][0]["id"]], search["attributes"]
        query = json.loads(saved["kibanaSavedObjectMeta"]["searchSourceJSON"])["query"]["query"]
        body = {
            "query": {"query_string": {"query": query or "*"}},
            "sort": [dict(saved["sort"])],
            "_source": {"excludes": [hidden["value"] for hidden in json.loads(pattern["sourceFilters"])]},
        }
        hits = ask("POST", f"/{pattern['title']}/_search", body)["hits"]["hits"]
        shown = {path[1:].removesuffix("[]") for hit in hits for path, _ in leaves(hit["_source"])}
        assert set(saved["columns"]) <= shown <= {field["name"] for field in json.loads(pattern["fields"])}


def test_a_plugins_feature_is_listed_and_charted():
    schema = Schema.of([Feature("swing", "number", "How much it swings.", len)], [])
    objects = SavedObjects("db", "songs", "ragas", schema, {"swing"}).build(kibana=False)
    assert "swing" in [field["name"] for field in json.loads(objects[0]["attributes"]["fields"])]
    features = next(one for one in of_type(objects, "dashboard") if one["id"] == "songs:features")
    assert [reference["id"] for reference in features["references"]] == ["songs:swing"]


def test_the_command_writes_a_file_and_keeps_an_existing_one(songs, objects, cli, tmp_path):
    assert cli("dashboards", on=songs, cwd=tmp_path).returncode == 0
    assert list(map(json.loads, (tmp_path / "modulo7.ndjson").read_bytes().splitlines())) == objects
    assert "exists already" in cli("dashboards", on=songs, cwd=tmp_path).stderr


def test_a_missing_database_is_named(library):
    with pytest.raises(UsageError, match="There is no database"):
        library.dashboards()


def accepting(requests):
    def answer(request):
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        (request.part,) = message_from_bytes(head + request.body).get_payload()
        request.objects = list(map(json.loads, request.part.get_payload(decode=True).splitlines()))
        requests.append(request)
        return 200, {"success": True, "successCount": len(request.objects)}

    return answer


def send(to, *, share=False, tenant="global", **settings):
    Dashboards(to, Settings.load(**settings), kibana=False, share_credentials=share).import_objects(
        ONE, tenant
    )


@pytest.mark.parametrize(("kibana", "header", "kinds"), [(False, "osd-xsrf", 4), (True, "kbn-xsrf", 2)])
def test_import(songs, kibana, header, kinds):
    requests = []
    with fake_server(accepting(requests)) as to:
        sent = songs.dashboards(f"{to}/base/", kibana=kibana)
    (request,) = requests
    assert (request.command, request.path) == ("POST", "/base/api/saved_objects/_import?overwrite=true")
    assert (request.headers[header], request.headers["securitytenant"]) == ("true", "global")
    assert request.part.get_param("name", header="content-disposition") == "file"
    assert request.part.get_filename().endswith(".ndjson")
    assert request.objects == sent
    assert len({one["type"] for one in sent}) == kinds


FAILED = {"type": "search", "id": "s", "error": {"type": "missing_references"}}


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, {"success": False, "successCount": 0, "errors": [FAILED]}, "search s: missing_references"),
        (200, {"success": True, "successCount": 0}, "only 0 of 1"),
        (200, "<html>Log in</html>", "did not answer as Dashboards does"),
        (200, {"version": {}}, "did not answer as Dashboards does"),
        (302, "", "redirects"),
        (401, {"message": "Unauthorized"}, "--share-credentials"),
        (403, {"error": "Forbidden", "message": "no permissions"}, "403.*no permissions"),
        (404, "<html></html>", "Is that the address of Dashboards"),
    ],
)
def test_failures_are_explained(status, body, message):
    with fake_server(lambda _: (status, body)) as to, pytest.raises(ClusterError, match=message):
        send(to)


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({"url": "http://127.0.0.1:9200", "user": "ann", "password": "pw"}, True),
        ({"url": "http://ann:pw@127.0.0.1:9200"}, True),
        ({"url": "https://cluster.invalid", "user": "ann", "password": "pw", "share": True}, True),
        ({"url": "https://cluster.invalid", "user": "ann", "password": "pw"}, False),
        ({"url": "https://ann:pw@cluster.invalid"}, False),
        ({"url": "https://cluster.invalid", "api_key": "key"}, False),
        ({"user": "ann", "password": "pw"}, False),
    ],
)
def test_credentials_go_only_to_their_host(settings, sent):
    requests = []
    with fake_server(accepting(requests)) as to:
        send(to, **settings)
    assert requests[0].headers["Authorization"] == (
        f"Basic {b64encode(b'ann:pw').decode()}" if sent else None
    )


def test_tls_is_verified(tmp_path):
    authority, tls, requests = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with fake_server(accepting(requests), tls) as to:
        with pytest.raises(ClusterError, match="No trusted TLS connection"):
            send(to)
        send(to, ca_certs=tmp_path / "ca.pem")
    assert len(requests) == 1


def test_a_bad_address_or_tenant_sends_nothing():
    requests = []
    with fake_server(accepting(requests)) as to:
        with pytest.raises(UsageError, match="must look like"):
            send(to.removeprefix("http://"))
        with pytest.raises(UsageError, match="cannot name a tenant"):
            send(to, tenant="two\nlines")
    assert not requests
