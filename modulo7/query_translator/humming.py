"""The query that proposes songs for a hum."""

from collections.abc import Mapping
from heapq import nlargest
from operator import itemgetter
from typing import Any

from modulo7.matching.humming_query import Hum
from modulo7.matching.views import INTERVALS, MOVES
from modulo7.schema import GRAMS, SIZES

Json = dict[str, Any]

# The view, whether the n-grams open a line, how many to ask for, and their weight.
# Together they fit beside the largest filter that `size` allows.
_KINDS = (
    (MOVES, True, 25, 4.5),
    (INTERVALS, True, 25, 3),
    (MOVES, False, 60, 1.5),
    (INTERVALS, False, 90, 1),
)
# A long piece holds some of so many alternatives by chance, and costs the most to align.
_PER_SIZE = f"""
double notes = 30;
for (def size : doc['{SIZES}']) {{ notes += size; }}
return _score / Math.sqrt(notes);
"""


def _terms(view: str, chances: Mapping[str, float], count: int, weight: float) -> list[Json]:
    return [
        {"term": {f"{GRAMS}.{view}": {"value": gram, "boost": round(weight * min(chance, 1) ** 0.5, 4)}}}
        for gram, chance in nlargest(count, chances.items(), key=itemgetter(1))
    ]


def like_hum(hum: Hum, where: Json) -> Json:
    """Return a query that orders the songs passing a filter by the n-grams that a hum may mean.

    Songs with none of them come last, so that a small database is considered whole.
    """
    terms = [
        term
        for view, opening, count, weight in _KINDS
        for term in _terms(view.name, hum.grams(view, opening=opening), count, weight)
    ]
    query = {"bool": {"should": terms, "filter": [where, {"exists": {"field": SIZES}}]}}
    return {"script_score": {"query": query, "script": {"source": _PER_SIZE}}}
