"""Text files with a row for each track, which are too large to hold in memory."""

import re
from collections.abc import Iterator
from pathlib import Path

from modulo7.errors import ReadError
from modulo7.limits import MAX_LYRICS_BYTES
from modulo7.plugins.readers.signatures import head
from modulo7.plugins.readers.text import encoding_of

TRACK_ID = "TR[A-Z0-9]{16}"


def track_id(text: object) -> str:
    """Return a track's id in capitals, or refuse what is none."""
    if not re.fullmatch(TRACK_ID, cleaned := str(text).strip().upper()):
        raise ReadError(f"{text!r:.40} is not a track id such as TRAAABD128F429CF47")
    return cleaned


def rows(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is neither empty nor a comment, with its number."""
    with path.open(encoding=encoding_of(head(path)), errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LYRICS_BYTES), ""), 1):
            if len(line) == MAX_LYRICS_BYTES:
                raise ReadError(f"line {number:,} is longer than the limit of {MAX_LYRICS_BYTES:,} letters")
            if (row := line.strip().strip(",;\t")) and not row.startswith("#"):
                yield number, row
