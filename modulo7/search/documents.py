"""From stored documents to hits and songs."""

from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.matching.lines import Passage, melodic_lines
from modulo7.music import Song, Voice
from modulo7.music.packing import unpack
from modulo7.schema import COLUMNS, CORE_FIELDS, INTERNAL, LINES, SONG
from modulo7.search.results import Hit, Match

Json = dict[str, Any]

# What a list of hits has no use for.
BULKY = (*INTERNAL, *(field.path for field in CORE_FIELDS if field.long))


class Ranked(NamedTuple):
    """A song's score, the passage that earned it, and every occurrence if those are wanted."""

    score: float
    best: Passage
    occurrences: Sequence[Passage] = ()


@cache
def _not_features() -> frozenset[str]:
    return frozenset((*INTERNAL, *(field.path for field in CORE_FIELDS)))


def as_hit(document: Json, score: float | None, match: Match | None = None) -> Hit:
    """Describe a stored song."""
    fields = dict(document)
    for name in _not_features():
        fields.pop(name, None)
    if columns := fields.pop(COLUMNS, None):
        fields = fields | columns | fields
    return Hit(document["id"], document["title"], document["path"], score, fields, match)


def as_song(document: Json) -> Song:
    """Unpack a stored song."""
    return unpack(b64decode(document[SONG]), document["path"])


def stored_lines(hit: Json) -> bytes:
    """Return the lines of a search hit that asked for their doc values."""
    return b64decode(hit["fields"][LINES][0]) if LINES in hit.get("fields", ()) else b""


@lru_cache(maxsize=1)
def _with_strands(song: Song) -> list[Voice]:
    return melodic_lines(song)


def as_match(song: Song, passage: Passage) -> Match:
    """Name a passage's voice, bars and notes."""
    # Strands are slow to find again, and few matches lie in one.
    in_melody = passage.line < len(song.voices)
    line = song.voices[passage.line].melody if in_melody else _with_strands(song)[passage.line]
    span = slice(passage.first, passage.last + 1)
    notes = tuple(zip(line.onsets[span].tolist(), line.pitches[span].tolist(), strict=True))
    start, end = notes[0][0], notes[-1][0]
    if not song.bars:
        return Match(line.name, None, (start, end), notes)
    first, last = song.bars.numbers[song.bars.index_at([start, end])].tolist()
    return Match(line.name, (first, last), (start, end), notes)


def as_located_hit(document: Json, ranked: Ranked) -> Hit:
    """Describe a stored song, and where a tune is in it."""
    song = as_song(document)
    matches, seen = [], set[tuple[str, tuple[float, int]]]()
    for passage in ranked.occurrences:
        match = as_match(song, passage)
        notes = {(match.voice, note) for note in match.notes}
        # A strand may run through the same notes as its voice's melody, or as another strand.
        if passage.line < len(song.voices) or 2 * len(notes & seen) < len(notes):
            matches.append(match)
            seen |= notes
    hit = as_hit(document, ranked.score, as_match(song, ranked.best))
    return replace(hit, matches=tuple(sorted(matches, key=lambda match: match.onsets)))


def ranked_hits(database: Database, ranking: Mapping[str, Ranked]) -> list[Hit]:
    """Fetch ranked songs by id, and describe them in the same order."""
    documents = database.songs.get(list(ranking))
    return [as_located_hit(document, ranking[song_id]) for song_id, document in documents.items()]


def stored_song(database: Database, song_id: str) -> Song:
    """Fetch a song by its id."""
    database.state()
    if song_id.isascii() and 0 < len(song_id) < 100 and (found := database.songs.get([song_id])):
        return as_song(found[song_id])
    raise UsageError(f"The database '{database.name}' has no song with the id {song_id[:100]!r}.")
