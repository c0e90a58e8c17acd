"""The mappings of a database's ragas, and of their trained vectors."""

from typing import Any

from modulo7.mappings.songs import analysis, scalar_mapping
from modulo7.mappings.vectors import vector_mapping
from modulo7.raga_schema import EMBEDDING, RAGA_SCHEMA, SEARCH_ONLY
from modulo7.schema import VECTORS, VectorDialect

Json = dict[str, Any]

_REPLICAS = {"index.auto_expand_replicas": "0-1"}


def ragas_body() -> Json:
    """Return the body that creates an index of ragas."""
    words = analysis()
    words |= {"tokenizer": {}, "analyzer": {"words": words["analyzer"]["words"]}}
    properties = {field.path: scalar_mapping(field) for field in (*RAGA_SCHEMA.fields, *SEARCH_ONLY)}
    source = {"excludes": ["phrase", *(field.path for field in SEARCH_ONLY)]}
    mappings = {"dynamic": False, "_source": source, "properties": properties}
    return {"settings": _REPLICAS | {"analysis": words}, "mappings": mappings}


def trained_body(dialect: VectorDialect) -> Json:
    """Return the body that creates an index with a document for each trained raga and method."""
    vectors = {"properties": {EMBEDDING.name: vector_mapping(EMBEDDING.dimensions, dialect)}}
    properties = {"id": {"type": "keyword"}, "method": {"type": "keyword"}, VECTORS: vectors}
    mappings = {"dynamic": False, "_source": {"excludes": [VECTORS]}, "properties": properties}
    knn = {"index.knn": True} if dialect is VectorDialect.KNN_PLUGIN else {}
    return {"settings": _REPLICAS | knn, "mappings": mappings}
