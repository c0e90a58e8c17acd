"""Many songs in one Avro file.

Every record has a `kind`, `facts` as JSON, and `data`, so a new kind of record or a new fact needs no
new format. The last record counts the others, which tells a whole archive from one cut between blocks.
"""

import lzma
import os
from collections.abc import Iterable, Iterator
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import fastavro
import orjson

from modulo7.errors import ReadError
from modulo7.limits import MAX_UNZIPPED_BYTES
from modulo7.music import Song
from modulo7.music.packing import pack, unpack
from modulo7.plugins.reading import as_read_error, printable

FORMAT = 1
SONG_KIND = "song"
_END_KIND = "end"
_FORMAT_KEY = "modulo7.format"
_MAGIC = b"Obj\x01"
_BLOCK_BYTES = 2 * 2**20


def _schema(name: str, **fields: Any) -> Any:
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return fastavro.parse_schema({"type": "record", "name": f"modulo7.{name}", "fields": listed})


_RECORD = _schema("Record", kind="string", facts="string", data="bytes")
# fastavro's own reader would unpack a block of any size, so we take the container apart by these.
_SYNC = {"type": "fixed", "name": "Sync", "size": 16}
_HEADER = _schema("Header", meta={"type": "map", "values": "bytes"}, sync=_SYNC)
_BLOCK = _schema("Block", count="long", data="bytes", sync=_SYNC)


class Record(NamedTuple):
    """One thing in an archive."""

    kind: str
    facts: dict[str, Any]
    data: bytes = b""

    @classmethod
    def of_song(cls, song: Song, provenance: dict[str, Any]) -> "Record":
        """Leave the notes undeflated: xz does better on many songs together."""
        return cls(SONG_KIND, {"path": song.path, "provenance": provenance}, pack(song, level=0))

    def song(self) -> Song:
        """Return the song of a song's record."""
        return unpack(self.data, self.facts["path"])


def write_archive(file: BinaryIO, records: Iterable[Record]) -> int:
    """Write records as they come, and return how many there were."""
    count = 0

    def closed() -> Iterator[Record]:
        nonlocal count
        for record in records:
            count += 1
            yield record
        yield Record(_END_KIND, {"records": count})

    rows = (record._asdict() | {"facts": orjson.dumps(record.facts).decode()} for record in closed())
    metadata = {_FORMAT_KEY: str(FORMAT)}
    fastavro.writer(file, _RECORD, rows, codec="xz", sync_interval=_BLOCK_BYTES, metadata=metadata)
    return count


def _decode(file: BinaryIO, schema: Any) -> Any:
    return fastavro.schemaless_reader(file, schema, None)


def _records(file: BufferedReader) -> Iterator[Record]:
    if file.read(len(_MAGIC)) != _MAGIC:
        raise ReadError("it is not an Avro file")
    meta = _decode(file, _HEADER)["meta"]
    if _FORMAT_KEY not in meta:
        raise ReadError("it is an Avro file, but not an archive that Modulo7 wrote")
    if (version := int(meta[_FORMAT_KEY])) > FORMAT:
        raise ReadError(f"the archive is in format {version}, which needs a newer Modulo7")
    while file.peek(1):
        block, unpacker = _decode(file, _BLOCK), lzma.LZMADecompressor(memlimit=MAX_UNZIPPED_BYTES)
        content = BytesIO(unpacker.decompress(block["data"], MAX_UNZIPPED_BYTES))
        if not unpacker.eof:
            raise ReadError(f"a block is damaged, or over the limit of {MAX_UNZIPPED_BYTES // 2**20} MiB")
        for _ in range(block["count"]):
            row = _decode(content, _RECORD)
            yield Record(row["kind"], orjson.loads(row["facts"]), row["data"])


def read_archive(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Yield an archive's records, and raise `ReadError` after the last intact one unless it is whole."""
    count, archive = 0, Path(path).expanduser()
    with as_read_error():
        if archive.exists() and not archive.is_file():
            raise ReadError("it is not a file")
        with archive.open("rb") as file:
            try:
                for record in _records(file):
                    if record.kind != _END_KIND:
                        count += 1
                        yield record
                    elif file.peek(1):
                        raise ReadError("there is more data after the archive's end")
                    elif record.facts["records"] == count:
                        return
            except (EOFError, IndexError, MemoryError, OverflowError, ValueError, lzma.LZMAError):
                pass
    raise ReadError(f"the archive is cut short or damaged; {count:,} of its records could be read")


def read_songs(path: str | os.PathLike[str]) -> list[Song]:
    """Return all the songs of an archive, each with the path that it was indexed from."""
    try:
        with as_read_error():
            songs = [record.song() for record in read_archive(path) if record.kind == SONG_KIND]
        if not songs:
            raise ReadError("it holds no songs")
    except ReadError as error:
        raise ReadError(f"{printable(path)}: {error}") from error
    return songs
