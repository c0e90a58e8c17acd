"""Ranking lyrics by what they mean. Nearest neighbours and BM25 propose, and the stored vectors decide."""

from typing import Any

import numpy as np

from modulo7.cluster.database import Database
from modulo7.cluster.songs import hits_of
from modulo7.errors import Modulo7Error, UsageError
from modulo7.matching.meanings import MEANING, attached_vector, meaning_of, padded
from modulo7.matching.sentences import Vectors, encoder, passage
from modulo7.music import Song
from modulo7.query_translator.melodic import sharing_words
from modulo7.query_translator.vectors import nearest
from modulo7.query_translator.words import split_words
from modulo7.schema import LYRICS_MODEL, LYRICS_VECTOR, ORIGIN
from modulo7.search.documents import as_hit
from modulo7.search.readiness import require_analysed
from modulo7.search.results import Results
from modulo7.search.shortlist import enough_for

Json = dict[str, Any]

_CANDIDATES = 100
# The share of a score that the words themselves can earn, and the BM25 that earns half of it.
# For a long query that rises to one for each word.
_WORDS_SHARE, _HALF_BM25 = 0.3, 5.0
# Otherwise a stray "by" would lift songs in the query's language over better ones in another.
_WORDS_NEEDED = "75%"


def _candidates(
    database: Database, query: Json, count: int, vector: Vectors
) -> dict[str, tuple[float, float]]:
    """Return the cosine and the query's own score of its best songs."""
    body = {"query": query, "size": count, "_source": [f"{ORIGIN}.attached.{MEANING}.vector"]}
    found = {}
    for hit in hits_of(database.songs.search(body | {"track_total_hits": False})):
        stored = attached_vector(hit["_source"][ORIGIN]["attached"])
        if len(stored) != len(vector):
            raise Modulo7Error(
                "The model has been replaced since the lyrics were analysed. Give the new one another name, "
                f"and run `modulo7 lyrics analyze --db {database.name} --model NAME`."
            )
        found[hit["_id"]] = float(np.clip(stored @ vector, 0, 1)), hit["_score"]
    return found


def _rank(
    database: Database,
    model: str,
    vector: Vectors,
    words: list[str],
    where: Json,
    limit: int,
    needed: str = "1",
) -> dict[str, float]:
    count = enough_for(limit, _CANDIDATES)
    # A change of model may have begun since it was looked up.
    allowed = {"bool": {"filter": [where, {"term": {LYRICS_MODEL.path: model}}]}}
    near = nearest(LYRICS_VECTOR, [padded(vector)], count, allowed, database.state().dialect)
    share = _WORDS_SHARE if words else 0
    scores = {
        i: (1 - share) * cosine for i, (cosine, _) in _candidates(database, near, count, vector).items()
    }
    if words:
        worded = _candidates(database, sharing_words(words, allowed, needed), count, vector)
        for song_id, (cosine, bm25) in worded.items():
            scores[song_id] = (1 - share) * cosine + share * bm25 / (bm25 + max(_HALF_BM25, len(words)))
    return {i: scores[i] for i in sorted(scores, key=lambda i: (-scores[i], i)) if scores[i] > 0}


def rank_like_lyrics(
    database: Database, song: Song, song_id: str | None, where: Json, limit: int
) -> dict[str, float]:
    """Return the scores of the lyrics nearest to a song's, by id. A stored song needs no model."""
    if not (model := require_analysed(database)):
        return {}
    stored = database.songs.get([song_id]).get(song_id) if song_id else None
    known = meaning_of(song, stored[ORIGIN].get("attached", {})) if stored else None
    vector = known.vector if known and known.model == model else encoder(model).embed([passage(song)])[0]
    words = list(dict.fromkeys(split_words((song.lyrics or "").lower())))
    return _rank(database, model, vector, words, where, limit)


def find_by_meaning(database: Database, subject: str, where: Json, limit: int) -> Results:
    """Return the songs that pass a filter and whose lyrics are most about a subject."""
    if not (words := split_words(subject)):
        raise UsageError('Say what the lyrics should be about, as in --meaning "leaving home by sea".')
    if not (model := require_analysed(database)):
        return Results([], 0)
    scores = _rank(database, model, encoder(model).embed([[subject]])[0], words, where, limit, _WORDS_NEEDED)
    best = database.songs.get(list(scores)[:limit])
    return Results(
        [as_hit(document, scores[i]) for i, document in best.items()], len(scores), exhaustive=False
    )
