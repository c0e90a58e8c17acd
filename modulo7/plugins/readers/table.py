"""CSV and TSV files as spreadsheets and people save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice

from modulo7.plugins.readers.text import decode

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 100


def plain_text(data: bytes) -> str:
    """Decode a file, with one kind of line end and no marks of its encoding."""
    text = unicodedata.normalize("NFC", decode(data)).removeprefix("\ufeff").removesuffix("\x1a")
    return re.sub("\r\n?", "\n", text).replace("\0", "")


def records(
    text: str, separator: str, start: int = 1, *, strict: bool = True
) -> Iterator[tuple[int, list[str] | ValueError]]:
    """Yield each row from line `start` on that is not empty, or what is wrong with it, and its line."""
    # Title rows are free text, in which a quote means nothing.
    stream, line = io.StringIO(text.split("\n", start - 1)[-1]), start
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
    while True:
        place, lines_read = stream.tell(), reader.line_num
        try:
            if (record := next(reader, None)) is None:
                return
        except csv.Error as error:
            yield line, ValueError(f"line {line} has a stray or unclosed quote, or a huge cell ({error})")
            stream.seek(place)
            stream.readline()
            line += 1
            continue
        if any(cells := [cell.strip() for cell in record]):
            yield line, cells
        line += reader.line_num - lines_read


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> tuple[str, int] | None:
    """Return the separator and the line of the first row that passes for the header."""
    stated = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    found = []
    for separator in stated[1] if stated else _SEPARATORS:
        for line, cells in islice(records(text, separator, strict=False), _ROWS_ABOVE_HEADER):
            if isinstance(cells, list) and is_header(cells):
                found.append((line, -len(cells), separator))
                break
    return (min(found)[2], min(found)[0]) if found else None
