"""musiXmatch's bags of words, as text or SQLite."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from unicodedata import normalize

from modulo7.errors import ReadError
from modulo7.limits import MAX_LYRICS_BYTES
from modulo7.music import Song
from modulo7.plugins.readers.msd.rows import TRACK_ID, rows, track_id
from modulo7.plugins.readers.signatures import ascii_head

_ROW = re.compile(rf'(?<![^\r\n])[ \t,;"]*{TRACK_ID}[ \t,;"]+\d+[ \t,;"]+\d+:\d'.encode(), re.IGNORECASE)
_VOCABULARY = re.compile(rb"(?<![^\r\n])[ \t]*%(?:[^\s,]{1,50}, ?){1000}")
# A spreadsheet may have saved the file with other separators, quotes and empty cells.
_CELL = re.compile(r'[^\s,;"]+')


def claims_text(path: Path) -> bool:
    """Tell whether a text has a row of counts, or so many words that the rows lie beyond its head."""
    text = ascii_head(path)
    return bool(_ROW.search(text) or _VOCABULARY.search(text))


def _song(track: object, counts: Iterable[tuple[str, int]]) -> Song:
    runs, size = [], 0
    for word, count in counts:
        size += (len(word) + 1) * count
        if count < 1 or size > MAX_LYRICS_BYTES:
            raise ReadError(f"the count of '{word}' is below 1, or makes the lyrics longer than the limit")
        runs.append(f"{word} " * count)
    if not runs:
        raise ReadError("it has no words")
    name = track_id(track)
    metadata = {"track_id": name, "lyrics_form": "bag of words"}
    return Song(title=name, lyrics="".join(runs)[:-1], metadata=metadata)


def _vocabulary(row: str) -> list[str]:
    return [word.strip(' "') for word in re.split("[,;\t]+", normalize("NFC", row.partition("%")[2]))]


def read_text(path: Path) -> Iterator[Song | ReadError]:
    """Yield a song for each row, with every word repeated as often as it is sung."""
    words: dict[int, str] = {}
    for number, row in rows(path):
        if row.lstrip('"').startswith("%"):
            words = dict(enumerate(_vocabulary(row), 1))
        elif words:
            track, *cells = _CELL.findall(row) or [""]
            try:
                pairs = (cell.split(":") for cell in cells[1:])
                yield _song(track, ((words[int(place)], int(count)) for place, count in pairs))
            except (KeyError, ValueError):
                yield ReadError(f"line {number:,}: expected word:count, with words from 1 to {len(words):,}")
            except ReadError as error:
                yield ReadError(f"line {number:,}: {error}")
        elif _ROW.match(row.encode()):
            raise ReadError("the line of words, which starts with %, is missing")


def _opened(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True))


def claims_sqlite(path: Path) -> bool:
    """Tell whether a file is an SQLite database with musiXmatch's table."""
    with suppress(sqlite3.Error), _opened(path) as database:
        return bool(database.execute("select track_id, mxm_tid, word, count from lyrics limit 1").fetchone())
    return False


def read_sqlite(path: Path) -> Iterator[Song | ReadError]:
    """Yield the songs that the text form would give."""
    try:
        with _opened(path) as database:
            found = database.execute("select track_id, word, count from lyrics order by track_id, rowid")
            for track, counts in groupby(found, key=lambda row: row[0]):
                try:
                    yield _song(track, (row[1:] for row in counts))
                except ReadError as error:
                    yield ReadError(f"{track}: {error}")
    except sqlite3.Error as error:
        raise ReadError(f"SQLite cannot read it: {error}") from error
