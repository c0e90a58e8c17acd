"""Candidates: OpenSearch proposes them, and an exact score ranks them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modulo7.cluster.database import Database
from modulo7.cluster.songs import MAX_WINDOW, hits_of
from modulo7.errors import PluginError, UsageError
from modulo7.matching.lines import Lines
from modulo7.plugins.contracts import ByGrams, ByLength, ByMeaning, ByVector, ByWords, Proposal
from modulo7.query_translator.melodic import of_like_length, sharing_grams, sharing_words
from modulo7.schema import LINES, installed_schema
from modulo7.search.documents import stored_lines
from modulo7.search.narrowing import neighbours, rarest
from modulo7.search.readiness import require_filled

Json = dict[str, Any]


def without(ids: Sequence[str], where: Json) -> Json:
    """Narrow a filter to leave some songs out."""
    return {"bool": {"filter": [where], "must_not": [{"terms": {"id": ids}}]}}


def enough_for(limit: int, least: int) -> int:
    """Return how many candidates to fetch so that `limit` hits can be chosen from them."""
    return min(max(least, 2 * limit), MAX_WINDOW)


def checked_limit(limit: int) -> int:
    """Refuse a number of ranked hits that cannot be given."""
    if not 0 <= limit <= MAX_WINDOW:
        raise UsageError(
            f"The limit must be from 0 to {MAX_WINDOW:,}, not {limit}. SQL can list any number of songs."
        )
    return limit


@dataclass(frozen=True)
class Shortlist:
    """Candidates in the order proposed, and their lines if those were asked for."""

    ids: Sequence[str]
    lines: Lines

    def ranking(self, scores: NDArray[np.float64], floor: float = 0) -> list[int]:
        """Return the places of the candidates that score above a floor, best first."""
        order = np.argsort(-scores, kind="stable")
        places: list[int] = order[scores[order] > floor].tolist()
        return places


def _query(
    database: Database, proposal: ByGrams | ByVector | ByLength | ByWords, count: int, where: Json
) -> Json:
    if isinstance(proposal, ByGrams):
        return sharing_grams(rarest(database, proposal.grams), where)
    if isinstance(proposal, ByLength):
        return of_like_length(proposal.notes, where)
    if isinstance(proposal, ByWords):
        return sharing_words(proposal.words, where)
    field = installed_schema().find(proposal.feature)
    if field is None or field.type != "vector":
        raise PluginError(f"A measure proposes by '{proposal.feature}', which is no vector feature.")
    require_filled(database, [field])
    return neighbours(database, field, proposal.vectors, count, where)


def _fetch(database: Database, query: Json, count: int, lines: bool) -> dict[str, bytes]:
    body = {
        "query": query,
        "size": count,
        "track_total_hits": False,
        # Doc values spare decompressing each candidate's source.
        "stored_fields": "_none_",
        "docvalue_fields": ["id", LINES] if lines else ["id"],
    }
    hits = hits_of(database.songs.search(body, keep="hits.hits.fields"))
    return {hit["fields"]["id"][0]: stored_lines(hit) for hit in hits}


def gather(database: Database, query: Json, count: int) -> Shortlist:
    """Return the best songs of one query, with their lines."""
    found = _fetch(database, query, count, lines=True)
    return Shortlist(list(found), Lines.decode(list(found.values())))


def propose(
    database: Database, proposals: Iterable[Proposal], where: Json, limit: int, *, lines: bool
) -> Shortlist:
    """Gather the candidates of all proposals that pass a filter: enough of them to choose `limit` from."""
    found: dict[str, bytes] = {}
    for proposal in proposals:
        if isinstance(proposal, ByMeaning):
            raise PluginError("A measure that proposes by meaning can propose in no other way.")
        count = enough_for(limit, proposal.count)
        allowed = without(list(found), where) if found else where
        found |= _fetch(database, _query(database, proposal, count, allowed), count, lines)
    return Shortlist(list(found), Lines.decode(list(found.values())))
