"""Search by a typed tune."""

from typing import Any

import numpy as np

from modulo7.cluster.database import Database
from modulo7.matching.fragments import FragmentSearch
from modulo7.matching.lines import Passage
from modulo7.music.pitch import pitch_name
from modulo7.plugins.contracts import ByGrams
from modulo7.plugins.registry import installed
from modulo7.search.documents import as_hit, as_match, as_song
from modulo7.search.results import Results
from modulo7.search.shortlist import propose

_WEAKEST_MATCH = 0.3


def find_melody(
    database: Database, text: str, notation: str | None, where: dict[str, Any], limit: int
) -> Results:
    """Rank the songs that pass a filter by how well one of their lines holds a tune."""
    pattern = installed().notation(notation or "notes").parse(text)
    search = FragmentSearch(pattern)
    shortlist = propose(database, [ByGrams(search.grams())], where, limit, lines=True)
    lines = shortlist.lines
    line_scores = search.scores(lines)
    scores = lines.best_per_song(line_scores)
    ranking = shortlist.ranking(scores, _WEAKEST_MATCH)
    documents = database.songs.get([shortlist.ids[place] for place in ranking[:limit]])
    hits = []
    for place in ranking[:limit]:
        if document := documents.get(shortlist.ids[place]):
            own = np.flatnonzero(lines.songs == place)
            best = int(line_scores[own].argmax())
            passage = Passage(best, *search.locate(lines, own[best]))
            hits.append(as_hit(document, float(scores[place]), as_match(as_song(document), passage)))
    reading = "note names: " + " ".join(map(pitch_name, pattern.pitches))
    return Results(hits, len(ranking), exhaustive=False, reading=reading)
