"""One reader for each rarer format. Each hands music21 data, never a path, so its cache is not touched."""

import warnings
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lxml import etree
from music21 import converter
from music21.capella.fromCapellaXML import CapellaImporter
from music21.noteworthy.binaryTranslate import NWCConverter
from music21.noteworthy.translate import NoteworthyTranslator

from modulo7.errors import ReadError
from modulo7.limits import MAX_RARE_FORMAT_BYTES
from modulo7.music import Song
from modulo7.plugins.readers.rare import is_volpiano
from modulo7.plugins.readers.rare.streams import as_song
from modulo7.plugins.readers.text import decode
from modulo7.plugins.readers.xml_tree import parse_xml
from modulo7.plugins.readers.zip_member import open_zip, read_member

_COMPRESSED = b"[NWZ]\0"


def read_musedata(path: Path) -> Iterator[Song]:
    """Yield the parts in a MuseData file as one song."""
    yield _parse("MuseData", lambda: converter.parseData(_text(path), format="musedata"))


def read_tinynotation(path: Path) -> Iterator[Song]:
    """Yield the line in a tinyNotation file."""
    yield _parse("tinyNotation", lambda: converter.parseData(_text(path), format="tinynotation"))


def read_volpiano(path: Path) -> Iterator[Song]:
    """Yield the chant in a Volpiano file, each note a quarter long."""
    if not is_volpiano(path):
        raise ReadError(
            "it is not Volpiano, which starts with a clef such as 1--- and has only its own signs"
        )
    yield _parse("Volpiano", lambda: converter.parseData(_text(path), format="volpiano"))


def read_noteworthy_text(path: Path) -> Iterator[Song]:
    """Yield the score in a NoteWorthy text file."""
    yield _parse("NoteWorthy", lambda: NoteworthyTranslator().parseString(_text(path)))


def read_noteworthy(path: Path) -> Iterator[Song]:
    """Yield the score in a binary NoteWorthy file."""
    yield _parse("NoteWorthy", lambda: NWCConverter().parseString(_inflate(path.read_bytes())))


def read_capella(path: Path) -> Iterator[Song]:
    """Yield the score in a Capella file."""
    with open_zip(path) as archive:
        if "score.xml" not in archive.namelist():
            raise ReadError("the zip archive holds no Capella score")
        root, damage = parse_xml(read_member(archive, archive.getinfo("score.xml"), MAX_RARE_FORMAT_BYTES))

    def parse() -> Any:
        importer = CapellaImporter()
        tree = importer.parseXMLText(etree.tostring(root, encoding="unicode"))
        return importer.partScoreFromSystemScore(importer.systemScoreFromScore(tree))

    yield _parse("Capella", parse, damage)


def _text(path: Path) -> str:
    return "\n".join(decode(path.read_bytes()).splitlines())


def _inflate(data: bytes) -> bytes:
    """Unpack a compressed file, which music21 would do without a bound."""
    if data.startswith(_COMPRESSED):
        data = zlib.decompressobj().decompress(data[len(_COMPRESSED) :], MAX_RARE_FORMAT_BYTES + 1)
    if len(data) > MAX_RARE_FORMAT_BYTES:
        raise ReadError(f"the file unpacks to more than the limit of {MAX_RARE_FORMAT_BYTES // 2**20} MiB")
    if not data.startswith(b"[NoteWorthy"):
        raise ReadError("the file is not a NoteWorthy score")
    return data


def _parse(name: str, parse: Callable[[], Any], damage: str | None = None) -> Song:
    try:
        with warnings.catch_warnings(action="ignore"):
            return as_song(parse(), damage)
    except (ReadError, OSError):
        raise
    except Exception as error:  # music21 meets bad input with errors of every kind.
        raise ReadError(f"music21 cannot read it as {name} ({str(error)[:200]})") from error
