"""The two vector dialects that cannot run here, against their makers' published schemas."""

import json

import jsonschema
import pytest

from modulo7.mappings import index_body
from modulo7.query_translator.vectors import nearest
from modulo7.schema import VECTORS, VectorDialect, installed_schema

FILTER = {"term": {"source": "abc"}}


def validator(shared, product):
    schema = json.loads((shared / "outside" / "schemas" / f"{product}-knn.schema.json").read_text())
    return jsonschema.Draft202012Validator(schema)


def query(dialect, vectors=1, count=10):
    return nearest(installed_schema().find("tonal_histogram"), [[0.5] * 12] * vectors, count, FILTER, dialect)


@pytest.mark.parametrize(
    ("product", "dialect"),
    [("opensearch", VectorDialect.KNN_PLUGIN), ("elasticsearch", VectorDialect.ELASTICSEARCH)],
)
def test_mappings(shared, product, dialect):
    body = index_body(installed_schema(), dialect)
    fields = body["mappings"]["properties"][VECTORS]["properties"]
    assert len(fields) >= 3
    assert all(validator(shared, product).is_valid({"field": field}) for field in fields.values())
    assert body["settings"].get("index.knn", False) == (product == "opensearch")


def test_the_plugins_query_filters_inside(shared):
    clauses = query(VectorDialect.KNN_PLUGIN, vectors=12)["dis_max"]["queries"]
    assert all(validator(shared, "opensearch").is_valid({"query": clause}) for clause in clauses)
    assert clauses[0]["knn"]["vectors.tonal_histogram"]["filter"] == FILTER


@pytest.mark.parametrize("count", [10, 10_000])
def test_elasticsearchs_query(shared, count):
    clause = query(VectorDialect.ELASTICSEARCH, count=count)
    assert validator(shared, "elasticsearch").is_valid(clause)
    assert clause["knn"]["k"] <= clause["knn"]["num_candidates"] <= 10_000
