"""From stored documents to hits and songs."""

from base64 import b64decode
from functools import cache
from typing import Any

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.matching.lines import Passage, melodic_lines
from modulo7.music import Song
from modulo7.music.packing import unpack
from modulo7.schema import CORE_FIELDS, INTERNAL, SONG
from modulo7.search.results import Hit, Match

Json = dict[str, Any]

# What a list of hits has no use for.
BULKY = (*INTERNAL, *(field.path for field in CORE_FIELDS if field.long))


@cache
def _not_features() -> frozenset[str]:
    return frozenset((*INTERNAL, *(field.path for field in CORE_FIELDS)))


def as_hit(document: Json, score: float | None, match: Match | None = None) -> Hit:
    """Describe a stored song."""
    fields = dict(document)
    for name in _not_features():
        fields.pop(name, None)
    return Hit(document["id"], document["title"], document["path"], score, fields, match)


def as_song(document: Json) -> Song:
    """Unpack a stored song."""
    return unpack(b64decode(document[SONG]), document["path"])


def as_match(song: Song, passage: Passage) -> Match:
    """Name a passage's voice and bars."""
    line = melodic_lines(song)[passage.line]
    start, end = line.onsets[[passage.first, passage.last]].tolist()
    if not song.bars:
        return Match(line.name, None, (start, end))
    first, last = song.bars.numbers[song.bars.index_at([start, end])].tolist()
    return Match(line.name, (first, last), (start, end))


def stored_song(database: Database, song_id: str) -> Song:
    """Fetch a song by its id."""
    database.state()
    if song_id.isascii() and 0 < len(song_id) < 100 and (found := database.songs.get([song_id])):
        return as_song(found[song_id])
    raise UsageError(f"The database '{database.name}' has no song with the id {song_id[:100]!r}.")
