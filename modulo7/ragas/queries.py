"""Finding ragas with SQL, and from the search box."""

import re
from dataclasses import replace
from typing import Any, NoReturn

from modulo7.cluster.database import Database, NoSuchDatabaseError
from modulo7.music.raga_catalogue import catalogue
from modulo7.music.raga_names import canonical_name, name_key
from modulo7.query_translator import parse_search, select_body
from modulo7.query_translator.ragas import parse_raga_search
from modulo7.query_translator.tree import Condition, OneOf, Or, Select
from modulo7.raga_schema import RAGA_SCHEMA, RAGAS
from modulo7.ragas.documents import description, raga_hit
from modulo7.ragas.store import RagaStore
from modulo7.schema import Schema
from modulo7.search.results import Hit, Results, Stream
from modulo7.search.select import answer_select, run_select

_FILTER = re.compile(r"(?<!\S)-?(\w+):\S")
# Not "rag", which is ragtime too.
_RAGA_WORD = re.compile(r"\s*(?:ragas(?!\S)|(?:raga|raaga?|rāga?|राग)(?=\s+\S))", re.IGNORECASE)
_COLUMNS = tuple(field.name for field in RAGA_SCHEMA.fields if field.name != "phrase")


def _no_melodies(leaf: object) -> NoReturn:
    raise AssertionError("Parsing refuses melodic conditions on ragas.")


def raga_body(select: Select) -> dict[str, Any]:
    """Return the request for a statement about ragas."""
    return select_body(select, RAGA_SCHEMA, _no_melodies)


def select_ragas(store: RagaStore, select: Select) -> Stream:
    """Answer a statement about ragas."""
    stream = answer_select(store.documents(), raga_body(select), select, raga_hit)
    return stream._replace(kind=RAGAS, columns=_COLUMNS) if stream.kind == "songs" else stream


def _ragas(store: RagaStore, text: str, limit: int) -> Results:
    stream = select_ragas(store, Select(where=parse_raga_search(text), limit=limit))
    return Results(list(stream.hits), stream.total, kind=RAGAS)


def _songs(database: Database, where: Condition, text: str, limit: int) -> Results:
    stream = run_select(database, Select(where=where, limit=limit), text)
    return Results(list(stream.hits), stream.total)


def _is_in(song: Hit, key: str) -> bool:
    return "raga" in song.fields and name_key(song.fields["raga"]) == key


def search(database: Database, store: RagaStore, text: str, schema: Schema, limit: int) -> Results:
    """Answer the search box. A text that neither names a raga nor asks for one finds only songs.

    A filter that only ragas have finds only ragas. A raga's name, or words after "raga", put the
    ragas before the songs.
    """
    where, asked = parse_search(text, schema), _RAGA_WORD.match(text)
    rest, filters = text[asked.end() if asked else 0 :], _FILTER.findall(text)
    if any(RAGA_SCHEMA.find(name) and not schema.find(name) for name in filters):
        return _ragas(store, rest, limit)
    if filters or '"' in text or text.lstrip().startswith("-"):
        return _songs(database, where, text, limit)
    key = name_key(rest)
    if not asked and canonical_name(rest) not in {raga.name for raga in catalogue()}:
        songs = _songs(database, where, text, limit)
        if not any(_is_in(song, key) for song in songs):
            return songs
    if named := store.named(rest):
        ragas = Results([raga_hit(description(named))], 1, kind=RAGAS)
        if named.compositions and (field := schema.find("raga")):
            where = Or((where, OneOf(field, (named.raga.name,))))
    else:
        ragas = _ragas(store, rest, limit)
    try:
        songs = _songs(database, where, text, limit)
    except NoSuchDatabaseError:
        return ragas
    if not (ragas.total and songs.total):
        return ragas if ragas.total else songs
    # Scores of the two kinds cannot be compared, so the ragas take the best song's.
    first = [replace(hit, score=songs[0].score if songs else None) for hit in ragas]
    return Results([*first, *songs][:limit], ragas.total + songs.total, kind="hits")
