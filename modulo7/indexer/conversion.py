"""From a file to its documents. This is what a worker process runs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from modulo7.errors import ReadError
from modulo7.indexer.documents import Provenance, build_document
from modulo7.indexer.origin import SourceFile, Stamp, file_digest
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
    """

    stamp: Stamp | None = None
    documents: list[Document] = field(default_factory=list)
    bad_songs: dict[str, str] = field(default_factory=dict)
    failure: str | None = None


def convert(file: SourceFile, dialect: VectorDialect) -> Converted:
    """Read a file. Nothing that is wrong with it raises."""
    try:
        if (reader := choose_reader(file.path)) is None:
            return Converted()
        with as_read_error():
            content = file_digest(file.path)
        entries = read_with(reader, file.path)
    except ReadError as error:
        return Converted(failure=str(error))
    converted = Converted(Stamp(file.key, file.seen, len(entries), content))
    for position, entry in enumerate(entries):
        provenance = Provenance(
            id=file.song_id(position),
            collection=file.collection.name,
            root=printable(file.collection.root),
            whole_folder=file.collection.whole_folder,
            file=file.key,
            stamp=str(converted.stamp),
        )
        try:
            if isinstance(entry, ReadError):
                raise entry
            with as_read_error():
                converted.documents.append(
                    Document(provenance.id, *build_document(entry, provenance, dialect))
                )
        except ReadError as error:
            converted.bad_songs[provenance.id] = str(error)
    return converted
