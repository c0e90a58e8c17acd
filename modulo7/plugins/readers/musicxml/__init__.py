"""MusicXML, plain or compressed. A voice is a part, at sounding pitch."""

from collections.abc import Iterator
from pathlib import Path

from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers import signatures
from modulo7.plugins.readers.musicxml.score import SCORE_TAGS, read_score
from modulo7.plugins.readers.xml_tree import parse_xml, root_name
from modulo7.plugins.readers.zip_member import is_zip, open_zip, read_member

_CONTAINER = "META-INF/container.xml"
_MAX_CONTAINER_BYTES = 2**20


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield the score in a file."""
    yield read_bytes(path.read_bytes())


def read_bytes(data: bytes) -> Song:
    """Read a score, zipped or not."""
    return read_score(parse_xml(_unzip(data) if is_zip(data) else data))


def claims(path: Path) -> bool:
    """Tell from its first bytes whether a file is meant to be MusicXML."""
    head = signatures.head(path)
    if is_zip(head):
        return _CONTAINER.encode() in head or b"recordare.musicxml" in head
    return root_name(head) in SCORE_TAGS


def _unzip(data: bytes) -> bytes:
    """Return the member that the container names, or else the first that is named like a score."""
    with open_zip(data) as archive:
        members = {member.filename: member for member in archive.infolist()}
        names = [
            name
            for name in members
            if name.lower().endswith((".xml", ".musicxml"))
            and not {"META-INF", "__MACOSX"} & {*name.split("/")}
        ]
        if _CONTAINER in members:
            container = parse_xml(read_member(archive, members[_CONTAINER], _MAX_CONTAINER_BYTES)).root
            listed = [rootfile.get("full-path", "") for rootfile in container.iter("rootfile")]
            names = [name for name in listed[:1] if name in members] or names
        if not names:
            raise ReadError("the zip archive holds no MusicXML score")
        return read_member(archive, members[names[0]])
