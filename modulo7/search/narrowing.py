"""Keeping the work of proposing candidates about the same, however large the database is."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from math import isqrt
from typing import Any

from modulo7.cluster.database import Database
from modulo7.matching.cells import centres, nearest_cells
from modulo7.matching.views import INTERVALS
from modulo7.query_translator.vectors import nearest
from modulo7.schema import CELLS, Field, VectorDialect

Json = dict[str, Any]
Grams = Mapping[str, Sequence[str]]

# Up to this many songs, a query may look at all of them.
FEW_SONGS = 30_000
_MOST_POSTINGS = 250_000
_FEWEST_GRAMS, _MOST_GRAMS = 8, 500
_FRAGMENT_EFFORT = 6
_SONGS_SCANNED = 12_000
_FEWEST_CELLS = 24


def rarest(database: Database, grams: Grams, effort: int = 1) -> Grams:
    """Leave out the commonest n-grams, which cost the most to look up and say the least."""
    if (size := database.size()) <= FEW_SONGS:
        return grams
    asked = [(view, gram) for view, terms in grams.items() for gram in dict.fromkeys(terms)]
    asked = asked[:: 1 + len(asked) // _MOST_GRAMS]
    shares = database.songs.gram_shares({view: [g for v, g in asked if v == view] for view in grams})
    kept: dict[str, list[str]] = {view: [] for view in grams}
    postings = found = 0.0
    for view, gram in sorted(asked, key=lambda pair: shares.get(pair, 0)):
        postings += size * shares.get((view, gram), 0)
        found += (view, gram) in shares
        if postings > effort * _MOST_POSTINGS and found > _FEWEST_GRAMS:
            break
        kept[view].append(gram)
    return kept


def for_fragment(database: Database, grams: Grams) -> Grams:
    """Choose among a typed tune's n-grams, of which its mistakes have spoilt some."""
    # The longest would let one chance run outweigh the several shorter ones between mistakes.
    middling = [
        gram for gram in grams.get(INTERVALS.name, ()) if INTERVALS.shortest < len(gram) < INTERVALS.longest
    ]
    if database.size() > FEW_SONGS and len(middling) > 2 * _FEWEST_GRAMS:
        grams = {**grams, INTERVALS.name: middling}
    return rarest(database, grams, _FRAGMENT_EFFORT)


def _within(cells: Iterable[str], where: Json) -> Json:
    return {"bool": {"filter": [where, {"terms": {CELLS: list(cells)}}]}}


def neighbours(
    database: Database, field: Field, vectors: Sequence[Sequence[float]], count: int, where: Json
) -> Json:
    """Return a kNN query. A script scans only enough cells around each vector to hold many songs."""
    dialect = database.state().dialect
    if dialect is VectorDialect.SCRIPT and field.name in centres() and (size := database.size()) > FEW_SONGS:
        cells, wanted = centres()[field.name].shape[1], max(_SONGS_SCANNED, 10 * count)
        # Each of several vectors has only a share of the neighbours.
        share = isqrt(len(vectors))
        width = max(_FEWEST_CELLS, cells * wanted // size) // share
        # Cells are about evenly filled only by music like that which they were fitted on.
        enough = wanted // 2 * share
        while width * len(vectors) < cells // 2:
            around = [nearest_cells(field.name, vector, width) for vector in vectors]
            body = {"query": _within(chain(*around), where), "size": 0, "track_total_hits": enough}
            if database.songs.search(body)["hits"]["total"]["value"] >= enough:
                pairs = zip(vectors, around, strict=True)
                searches = [
                    nearest(field, [vector], count, _within(own, where), dialect) for vector, own in pairs
                ]
                return {"dis_max": {"queries": searches}}
            width *= 2
    return nearest(field, vectors, count, where, dialect)
