"""From a file to its documents. This is what a worker process runs."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from modulo7.errors import ReadError
from modulo7.indexer.documents import Provenance, build_document
from modulo7.indexer.inheritance import inherit
from modulo7.indexer.origin import SourceFile, Stamp, file_digest
from modulo7.music import Song
from modulo7.plugins.companions import LYRICS, with_lyrics
from modulo7.plugins.reading import as_read_error, choose_reader, printable, read_with
from modulo7.schema import VectorDialect


class Document(NamedTuple):
    """One song, ready to store."""

    id: str
    json: bytes
    digest: str


@dataclass
class Converted:
    """What became of a file.

    Attributes:
        stamp: None if the file as a whole could not be read, or is not music.
        documents: Its good songs.
        bad_songs: Why each of the others is bad, by id.
        failure: Why the file could not be read.
        has_tracks: Whether it was left unread, since it holds parts of tracks.
    """

    stamp: Stamp | None = None
    documents: list[Document] = field(default_factory=list)
    bad_songs: dict[str, str] = field(default_factory=dict)
    failure: str | None = None
    has_tracks: bool = False


def _join_lyrics(song: Song, companions: tuple[SourceFile, ...]) -> tuple[Song, int]:
    joined = 0
    for place, companion in enumerate(companions):
        try:
            reader = choose_reader(companion.path)
            if reader is None or reader.source != LYRICS or reader.part:
                continue
            words = read_with(reader, companion.path)[0]
        except ReadError:
            # It is then read by itself, which reports the cause.
            continue
        if isinstance(words, Song):
            song = replace(
                with_lyrics(song, words.lyrics or ""), metadata={**words.metadata, **song.metadata}
            )
            joined |= 1 << place
    return song, joined


def convert(file: SourceFile, dialect: VectorDialect) -> Converted:
    """Read a file. Nothing that is wrong with it raises."""
    try:
        if (reader := choose_reader(file.path)) is None:
            return Converted()
        if reader.part:
            return Converted(has_tracks=True)
        with as_read_error():
            content = file_digest(file.path)
        entries = read_with(reader, file.path, file.dialect)
    except ReadError as error:
        return Converted(failure=str(error))
    joined = 0
    if len(entries) == 1 and isinstance(entries[0], Song):
        entries[0], joined = _join_lyrics(entries[0], file.companions)
    converted = Converted(Stamp(file.key, file.seen, len(entries), content, joined))
    ids = [file.song_id(position) for position in range(len(entries))]
    titles = [entry.title if isinstance(entry, Song) else None for entry in entries]
    shared = {
        "collection": file.collection.name,
        "root": printable(file.collection.root),
        "whole_folder": file.collection.whole_folder,
        "file": file.key,
        "stamp": str(converted.stamp),
        "site": file.site,
    }
    for song_id, entry, attached in zip(ids, entries, inherit(file.earlier, ids, titles), strict=True):
        try:
            if isinstance(entry, ReadError):
                raise entry
            with as_read_error():
                provenance = Provenance.model_validate(shared | {"id": song_id, "attached": attached})
                converted.documents.append(Document(song_id, *build_document(entry, provenance, dialect)))
        except ReadError as error:
            converted.bad_songs[song_id] = str(error)
    return converted
