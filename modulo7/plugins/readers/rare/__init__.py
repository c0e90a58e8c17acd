"""The rarer formats, which music21 parses. It is imported only once such a file is read."""

import re
from pathlib import Path

_HEAD_BYTES = 2**13
# The eleventh record of every MuseData file, and later its first attributes.
_MUSEDATA = re.compile(
    rb"(?:\A|[\r\n])Group memberships?:.*[\r\n]\$ [^\r\n]*\b[KQT]:", re.DOTALL | re.IGNORECASE
)
_VOLPIANO = re.compile(rb"\s*[12]-+[-0-9a-zA-Z()\s]+")


def is_musedata(path: Path) -> bool:
    """Tell MuseData from Markdown, which has the same suffix."""
    head = _head(path)
    return b"```" not in head and bool(_MUSEDATA.search(head))


def is_volpiano(path: Path) -> bool:
    """Tell Volpiano, which starts with a clef, from other files named .vp."""
    return bool(_VOLPIANO.fullmatch(_head(path)))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        # Without its zero bytes and byte order mark, such text in UTF-16 is ASCII.
        return file.read(_HEAD_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
