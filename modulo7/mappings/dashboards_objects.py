"""The shapes of the saved objects that OpenSearch Dashboards and Kibana import."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from modulo7.mappings.songs import scalar_mapping
from modulo7.schema import Field

Json = dict[str, Any]

# Dashboards refuses higher versions, and without any it reruns every old migration.
_MIGRATIONS = {"index-pattern": "7.6.0", "search": "7.9.3", "visualization": "7.10.0", "dashboard": "7.9.3"}
_INDEX_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"
_KINDS = {"keyword": "string", "text": "string", "long": "number", "double": "number", "boolean": "boolean"}
_GRID_WIDTH, _ROW_HEIGHT = 48, 14


class Chart(NamedTuple):
    """A visualization: a `table` or `histogram` of one metric over one kind of bucket."""

    title: str
    description: str
    kind: str
    bucket: Json
    metric: Json | None = None


def _text(value: Any) -> str:
    return orjson.dumps(value).decode()


def _saved(kind: str, object_id: str, attributes: Json, references: Iterable[Json] = ()) -> Json:
    identity = {"type": kind, "id": object_id, "migrationVersion": {kind: _MIGRATIONS[kind]}}
    return identity | {"attributes": attributes, "references": list(references)}


def _reference(name: str, target: Json) -> Json:
    return {"name": name, "type": target["type"], "id": target["id"]}


def _common(title: str, description: str, query: str = "", **source: str) -> Json:
    search = {"query": {"query": query, "language": "lucene" if query else "kuery"}, "filter": [], **source}
    meta = {"searchSourceJSON": _text(search)}
    return {"title": title, "description": description, "version": 1, "kibanaSavedObjectMeta": meta}


def _entry(name: str, mapping: Json) -> Json:
    whole = mapping["type"] != "text"
    abilities = {"scripted": False, "searchable": True, "aggregatable": whole, "readFromDocValues": whole}
    return {
        "name": name,
        "type": _KINDS[mapping["type"]],
        "esTypes": [mapping["type"]],
        "count": 0,
    } | abilities


def _entries(field: Field) -> Iterator[Json]:
    # A catalogue's column is stored as text, and indexed as its own type beneath that.
    stored = replace(field, type="text") if field.column else field
    yield _entry(stored.path, scalar_mapping(stored))
    beneath = {"subType": {"multi": {"parent": stored.path}}}
    if stored.type != field.type:
        yield _entry(field.path, scalar_mapping(field)) | beneath
    elif field.type == "text" and not field.long:
        yield _entry(field.words, {"type": "text"}) | beneath


def index_pattern(alias: str, fields: Iterable[Field], hidden: Iterable[str], *, kibana: bool) -> Json:
    """Return the pattern of exactly one alias. Discover does not fetch what is `hidden`."""
    filters = [{"value": pattern} for name in hidden for pattern in (name, f"{name}.*")]
    # Kibana asks the cluster for the fields each time.
    listed = [entry for field in fields if field.type != "vector" and not kibana for entry in _entries(field)]
    attributes = {"title": alias, "fields": _text(listed), "sourceFilters": _text(filters)}
    return _saved("index-pattern", alias, attributes)


def saved_search(
    pattern: Json, name: str, title: str, columns: Sequence[str], sort: tuple[str, str], query: str = ""
) -> Json:
    """Return a table for Discover. The query is in Lucene's syntax."""
    attributes = _common(title, "", query, indexRefName=_INDEX_REFERENCE)
    attributes |= {"hits": 0, "columns": list(columns), "sort": [list(sort)]}
    references = [_reference(_INDEX_REFERENCE, pattern)]
    return _saved("search", f"{pattern['id']}:{name}", attributes, references)


def _bars(label: str) -> Json:
    axis = {"show": True, "style": {}, "scale": {"type": "linear"}, "labels": {"show": True, "truncate": 100}}
    across = axis | {"id": "CategoryAxis-1", "type": "category", "position": "bottom", "title": {}}
    across["labels"] = {"show": True, "truncate": 100, "filter": True}
    up = axis | {"id": "ValueAxis-1", "name": "LeftAxis-1", "type": "value", "position": "left"}
    up |= {"scale": {"type": "linear", "mode": "normal"}, "title": {"text": label}}
    series = {"show": True, "type": "histogram", "mode": "stacked", "valueAxis": "ValueAxis-1"}
    return {
        "type": "histogram",
        "grid": {"categoryLines": False},
        "categoryAxes": [across],
        "valueAxes": [up],
        "seriesParams": [series | {"data": {"label": label, "id": "1"}}],
        "addTooltip": True,
        "addLegend": False,
        "legendPosition": "right",
    }


def visualization(pattern: Json, name: str, chart: Chart) -> Json:
    """Return a chart of a pattern's documents. Its metric is their count, unless it names another."""
    metric, is_table = chart.metric or {"type": "count", "params": {}}, chart.kind == "table"
    aggregations = [
        {"id": "1", "enabled": True, "schema": "metric", **metric},
        {"id": "2", "enabled": True, "schema": "bucket" if is_table else "segment", **chart.bucket},
    ]
    look = {"perPage": 10} if is_table else _bars(metric["params"].get("customLabel", "Count"))
    state = {"title": chart.title, "type": chart.kind, "aggs": aggregations, "params": look}
    attributes = _common(chart.title, chart.description, indexRefName=_INDEX_REFERENCE)
    attributes |= {"uiStateJSON": "{}", "visState": _text(state)}
    references = [_reference(_INDEX_REFERENCE, pattern)]
    return _saved("visualization", f"{pattern['id']}:{name}", attributes, references)


def dashboard(object_id: str, title: str, description: str, rows: Iterable[Sequence[Json]]) -> Json:
    """Return a dashboard whose rows each share their width among some charts or searches."""
    panels: list[Json] = []
    references = []
    for line, row in enumerate(rows):
        for place, shown in enumerate(row):
            number, name, width = str(len(panels) + 1), f"panel_{len(panels)}", _GRID_WIDTH // len(row)
            grid = {"i": number, "x": place * width, "y": line * _ROW_HEIGHT, "w": width, "h": _ROW_HEIGHT}
            panel = {"version": "2.9.0", "panelIndex": number, "gridData": grid, "embeddableConfig": {}}
            panels.append(panel | {"panelRefName": name})
            references.append(_reference(name, shown))
    attributes = _common(title, description) | {"hits": 0, "timeRestore": False, "panelsJSON": _text(panels)}
    attributes["optionsJSON"] = _text({"hidePanelTitles": False, "useMargins": True})
    return _saved("dashboard", object_id, attributes, references)


def as_ndjson(objects: Iterable[Json]) -> bytes:
    """Return the file that Dashboards imports."""
    return b"".join(orjson.dumps(one, option=orjson.OPT_APPEND_NEWLINE) for one in objects)
