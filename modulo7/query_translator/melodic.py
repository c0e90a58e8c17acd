"""Queries on the melodic parts of a document."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

from modulo7.query_translator.size import MAX_CLAUSES
from modulo7.schema import GRAMS, SIZES

Json = dict[str, Any]

_MOST_GRAMS = 500
_MOST_CLAUSES = 1_000
_MOST_LENGTHS = 8
_LENGTH_RATIOS = (1.04, 1.08, 1.13, 1.2, 1.3, 1.5, 2, 4)


def _clauses(query: Any) -> int:
    """Return an upper bound on a filter's clauses: each is at least one JSON object."""
    if isinstance(query, dict):
        return 1 + sum(map(_clauses, query.values()))
    return sum(map(_clauses, query)) if isinstance(query, list) else 0


def sharing_grams(grams: Mapping[str, Sequence[str]], where: Json) -> Json:
    """Return a query that ranks the songs passing a filter by BM25 over n-grams, given by view."""
    distinct = {view: list(dict.fromkeys(terms)) for view, terms in grams.items()}
    # A long piece is sampled evenly from start to end.
    room = min(_MOST_GRAMS, max(_MOST_CLAUSES - _clauses(where), _MOST_CLAUSES - MAX_CLAUSES))
    stride = 1 + sum(map(len, distinct.values())) // room
    matches = [
        {"match": {f"{GRAMS}.{view}": " ".join(terms[::stride])}} for view, terms in distinct.items() if terms
    ]
    return {"bool": {"should": matches or [{"match_none": {}}], "minimum_should_match": 1, "filter": [where]}}


def of_like_length(notes: Sequence[int], where: Json) -> Json:
    """Return a query that ranks the songs passing a filter by how near a voice is to one of some lengths."""
    distinct = sorted(set(notes))
    rings = [
        {
            "constant_score": {
                "filter": {"range": {SIZES: {"gte": int(size / ratio), "lte": ceil(size * ratio)}}},
                "boost": 1 / ratio,
            }
        }
        for size in distinct[:: 1 + len(distinct) // _MOST_LENGTHS]
        for ratio in _LENGTH_RATIOS
    ]
    return {"bool": {"must": [{"dis_max": {"queries": rings}}], "filter": [where]}}


def sharing_words(words: Sequence[str], where: Json, needed: str = "1") -> Json:
    """Return a query that ranks the songs passing a filter by BM25 over the words of their lyrics."""
    text = " ".join(words[:: 1 + len(words) // (_MOST_CLAUSES - MAX_CLAUSES)])
    match = {"query": text, "minimum_should_match": needed}
    return {"bool": {"must": [{"match": {"lyrics": match}}], "filter": [where]}}


def with_scores(scores: Mapping[str, float]) -> Json:
    """Return a query that matches the songs of some ids, and gives each its score."""
    script = {"source": "params.scores.getOrDefault(doc['id'].value, 0)", "params": {"scores": dict(scores)}}
    return {"script_score": {"query": {"ids": {"values": list(scores)}}, "script": script}}
