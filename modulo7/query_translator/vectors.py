"""Nearest neighbours by cosine, in each dialect. All three score (1 + cosine) / 2."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from modulo7.schema import Field, VectorDialect

_MOST_CANDIDATES = 10_000
_LEAST_CANDIDATES = 200

# The source never varies: a cluster compiles only a few distinct scripts a minute.
_BEST_COSINE = """
BytesRef stored = doc[params.field].get(0);
byte[] bytes = stored.bytes;
List vectors = params.vectors;
float[] values = new float[stored.length / 4];
for (int i = 0; i < values.length; i++) {
  int at = stored.offset + 4 * i;
  values[i] = Float.intBitsToFloat(
    bytes[at] << 24 | (bytes[at + 1] & 255) << 16 | (bytes[at + 2] & 255) << 8 | bytes[at + 3] & 255);
}
double best = -1;
for (int v = 0; v < vectors.size(); v++) {
  List vector = (List) vectors.get(v);
  double dot = 0;
  for (int i = 0; i < values.length; i++) { dot += values[i] * ((Number) vector.get(i)).doubleValue(); }
  best = Math.max(best, dot);
}
return (1 + best) / 2;
"""


def nearest(
    field: Field,
    vectors: Sequence[Sequence[float]],
    count: int,
    where: dict[str, Any],
    dialect: VectorDialect,
) -> dict[str, Any]:
    """Return a query for the `count` songs that pass a filter and lie nearest to any of some vectors."""
    units = (np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)).tolist()
    if dialect is VectorDialect.SCRIPT:
        having = {"bool": {"filter": [where, {"exists": {"field": field.path}}]}}
        script = {"source": _BEST_COSINE, "params": {"field": field.path, "vectors": units}}
        return {"script_score": {"query": having, "script": script}}
    # The filter goes inside: outside, it would only prune the winners.
    shared = {"k": count, "filter": where}
    breadth = min(max(2 * count, _LEAST_CANDIDATES), _MOST_CANDIDATES)
    searches = [
        {"knn": {field.path: {"vector": unit, "method_parameters": {"ef_search": breadth}, **shared}}}
        if dialect is VectorDialect.KNN_PLUGIN
        else {"knn": {"field": field.path, "query_vector": unit, "num_candidates": breadth, **shared}}
        for unit in units
    ]
    return searches[0] if len(searches) == 1 else {"dis_max": {"queries": searches}}
