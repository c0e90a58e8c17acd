"""More like this."""

from typing import Any

import numpy as np

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.music import Song
from modulo7.plugins.contracts import ByMeaning, Measure
from modulo7.search.documents import as_hit, as_match, as_song
from modulo7.search.meaning import rank_like_lyrics
from modulo7.search.results import Results
from modulo7.search.shortlist import propose

Json = dict[str, Any]


def rank_similar(
    database: Database, song: Song, measure: Measure, where: Json, limit: int, song_id: str | None = None
) -> dict[str, float]:
    """Return the scores of the candidates that pass a filter, by id, best first."""
    if not (proposals := measure.candidates(song)):
        raise UsageError(f"'{song.title}' has too little in it to be compared by {measure.name}.")
    if list(proposals) == [ByMeaning()]:
        return rank_like_lyrics(database, song, song_id, where, limit)
    shortlist = propose(database, proposals, where, limit, lines=bool(measure.score_lines or measure.refine))
    if not shortlist.ids:
        return {}
    if measure.score_lines:
        scores = measure.score_lines(song, shortlist.lines)
    else:
        documents = database.songs.get(shortlist.ids)
        scores = np.array(
            [measure.score(song, as_song(documents[i])) if i in documents else 0 for i in shortlist.ids]
        )
    if measure.refine:
        scores = measure.refine(song, shortlist.lines, scores)
    return {shortlist.ids[place]: float(scores[place]) for place in shortlist.ranking(scores)}


def find_similar(
    database: Database, song: Song, measure: Measure, where: Json, limit: int, song_id: str | None = None
) -> Results:
    """Return the songs that pass a filter and are most like a song."""
    scores = rank_similar(database, song, measure, where, limit, song_id)
    hits = []
    for song_id, document in database.songs.get(list(scores)[:limit]).items():
        match = None
        if measure.locate and (passage := measure.locate(song, other := as_song(document))):
            match = as_match(other, passage)
        hits.append(as_hit(document, scores[song_id], match))
    return Results(hits, len(scores), exhaustive=False)
