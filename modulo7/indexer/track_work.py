"""Reading the parts of tracks, and building their songs. This is what a worker process runs."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from modulo7.cluster.connection import Json
from modulo7.errors import ReadError
from modulo7.indexer.documents import Provenance, build_document
from modulo7.indexer.origin import SourceFile, Stamp, digest, file_digest
from modulo7.indexer.stored import ingredients
from modulo7.music.packing import pack, unpack
from modulo7.plugins.readers.msd.parts import SUBSTANCE, joined, parts_of
from modulo7.plugins.reading import as_read_error, choose_reader, printable
from modulo7.schema import VectorDialect


class Row(NamedTuple):
    """What one file says of one track. It has no `part` if the file has ceased to name the track."""

    track: str
    file: str
    kind: str
    part: Json | None


class Track(NamedTuple):
    """A track's parts by file, the kinds that have just changed, and its stored song."""

    id: str
    parts: dict[str, Json]
    changed: set[str]
    stored: Json | None


def song_id(track: str) -> str:
    """Return the id of a track's song, which is the same in every collection."""
    return digest(f"track {track}".encode())


def rows_of(file: SourceFile) -> Iterator[Row | ReadError]:
    """Yield a file's rows and its errors, or nothing if it is not about tracks."""
    try:
        with as_read_error():
            if (reader := choose_reader(file.path)) is None or reader.part is None:
                return
            # Another key than the file's own, by which `Store` would take these songs for the file's.
            key = f"track:{file.key}"
            origin = {
                "collection": file.collection.name,
                "root": printable(file.collection.root),
                "whole_folder": file.collection.whole_folder,
                "file": key,
                "stamp": str(Stamp(key, file.seen, 0, file_digest(file.path))),
                "site": file.site,
            }
            shared = {"kind": reader.part, "path": file.shown}
            shared_origin = {"origin": origin} if reader.part in SUBSTANCE else {}
            entry = None
            for entry in reader.read(file.path):
                if isinstance(entry, ReadError):
                    yield entry
                else:
                    part = shared | shared_origin | {"song": b64encode(pack(entry)).decode()}
                    yield Row(entry.metadata["track_id"], file.key, reader.part, part)
            if entry is None:
                raise ReadError("it holds no tracks")
    except ReadError as error:
        yield error


def listed_rows(file: SourceFile) -> list[Row | ReadError]:
    """Return all the rows of a small file."""
    return list(rows_of(file))


def build(track: Track, dialect: VectorDialect) -> tuple[bytes, str] | str | None:
    """Return a track's document and digest, or why there is none, or None if it is no song."""
    try:
        with as_read_error():
            return _build(track, dialect)
    except ReadError as error:
        return str(error)


def _build(track: Track, dialect: VectorDialect) -> tuple[bytes, str] | None:
    # Of two files of one kind, the later name prevails, so that the order of indexing does not matter.
    ranked = sorted(track.parts.values(), key=lambda part: (Path(part["path"]).name, part["path"]))
    chosen = {part["kind"]: part for part in ranked}
    song, before = ingredients(track.stored) if track.stored else (None, None)
    # The stored song may come from an archive, and so hold parts that are recorded nowhere else.
    parts = {
        kind: part for kind, part in (parts_of(song) if song else {}).items() if kind not in track.changed
    }
    for kind in {*SUBSTANCE} - track.changed - parts.keys():
        # It was removed with its song, and comes back only if its file is still there.
        if kind in chosen and not Path(chosen[kind]["path"]).exists():
            del chosen[kind]
    parts |= {kind: unpack(b64decode(part["song"])) for kind, part in chosen.items()}
    if (main := next((kind for kind in SUBSTANCE if kind in parts), None)) is None:
        return None
    if main in chosen:
        own: Json = {"id": song_id(track.id), "attached": before.attached if before else {}}
        provenance, path = Provenance(**chosen[main]["origin"], **own), chosen[main]["path"]
    else:
        assert song
        assert before
        provenance, path = before, song.path
    return build_document(replace(joined(track.id, parts), path=path), provenance, dialect)
