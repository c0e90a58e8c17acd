"""Compositions in sargam: a grid, plain text, or a table with one in each row."""

from collections.abc import Iterator
from pathlib import Path

from modulo7.errors import ReadError
from modulo7.limits import MAX_BANDISH_BYTES
from modulo7.music import Song
from modulo7.plugins.readers.bandish.compositions import is_table, read_table
from modulo7.plugins.readers.bandish.rows import sort_rows
from modulo7.plugins.readers.bandish.sheet import read_sheet
from modulo7.plugins.readers.table import plain_text

_BYTES_JUDGED = 2**17
_CHARACTERS_JUDGED = 10_000


def claims(path: Path) -> bool:
    """Tell by its opening whether a file holds sargam."""
    with path.open("rb") as file:
        head = file.read(_BYTES_JUDGED)
    # A character cut in two would hide the encoding.
    text = plain_text(head if len(head) < _BYTES_JUDGED or b"\0" in head else head[: head.rfind(b"\n")])
    return is_table(text) or (path.suffix.lower() != ".csv" and sort_rows(text[:_CHARACTERS_JUDGED]).is_music)


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield the file's compositions."""
    text = plain_text(data := path.read_bytes())
    if is_table(text):
        yield from read_table(text)
    elif len(data) > MAX_BANDISH_BYTES:
        raise ReadError(f"one bandish may not be larger than {MAX_BANDISH_BYTES // 2**20} MiB")
    else:
        yield read_sheet(sort_rows(text))
