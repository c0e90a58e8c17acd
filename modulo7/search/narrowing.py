"""Keeping the work of proposing candidates about the same, however large the database is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from modulo7.cluster.database import Database
from modulo7.matching.cells import centres, nearest_cells
from modulo7.plugins.contracts import ByVector
from modulo7.schema import CELLS, VectorDialect

Json = dict[str, Any]
Grams = Mapping[str, Sequence[str]]

# Up to this many songs, a query may look at all of them.
FEW_SONGS = 30_000
_MOST_POSTINGS = 250_000
_FEWEST_GRAMS, _MOST_GRAMS = 8, 500
_SONGS_SCANNED = 12_000


def rarest(database: Database, grams: Grams) -> Grams:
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
        if postings > _MOST_POSTINGS and found > _FEWEST_GRAMS:
            break
        kept[view].append(gram)
    return kept


def _widths(first: int, cells: int) -> Iterator[int]:
    while first < cells // 2:
        yield first
        first *= 3


def near(database: Database, proposal: ByVector, count: int, where: Json) -> Json:
    """Narrow a filter to the cells around some vectors: enough of them to hold many songs that pass it."""
    has_cells = database.state().dialect is VectorDialect.SCRIPT and proposal.feature in centres()
    if not has_cells or (size := database.size()) <= FEW_SONGS:
        return where
    cells, wanted = nearest_cells(proposal.feature, proposal.vectors), max(_SONGS_SCANNED, 10 * count)
    # Cells are about evenly filled only by music like that which they were fitted on.
    for width in _widths(max(24, len(cells) * wanted // size), len(cells)):
        narrowed = {"bool": {"filter": [where, {"terms": {CELLS: cells[:width]}}]}}
        body = {"query": narrowed, "size": 0, "track_total_hits": wanted // 2}
        if database.songs.search(body)["hits"]["total"]["value"] >= wanted // 2:
            return narrowed
    return where
