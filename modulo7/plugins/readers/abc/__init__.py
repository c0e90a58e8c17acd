"""ABC 2.1 tune books and typed fragments."""

from collections.abc import Iterator
from pathlib import Path

from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers.abc.book import Line, split_fragment, split_tunes
from modulo7.plugins.readers.abc.tune import Tune
from modulo7.plugins.readers.note_list import check_song_count
from modulo7.plugins.readers.text import decode_score

__all__ = ["read", "read_book", "read_fragment"]


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield the tunes of an ABC file, with an error in the place of each bad one."""
    return read_book(decode_score(path.read_bytes()))


def read_book(text: str) -> Iterator[Song | ReadError]:
    """Do as `read` does, on text."""
    check_song_count(text.count("\nX:") + text.count("\rX:") + text.startswith("X:"))
    found = False
    for file_header, lines in split_tunes(text):
        found = True
        try:
            yield Tune().read(file_header, lines)
        except ReadError as error:
            yield ReadError(f"{_label(lines)}, {error}")
    if not found:
        raise ReadError("no ABC tune found: a tune has an X: line, a K: line and then its notes")


def read_fragment(text: str) -> Song:
    """Read typed ABC such as "GAB c2d|" or "[K:D] FGA".

    No field is required: the unit is an eighth and there is no key signature until one says otherwise.
    Whatever would be skipped as damage in a file is a `ReadError` here.
    """
    song = Tune(is_fragment=True).read([], split_fragment(text))
    if not song.voices:
        raise ReadError("the ABC has no notes")
    return song


def _label(lines: list[Line]) -> str:
    number, title = (next((line.text[:80] for line in lines if line.field == name), "") for name in "XT")
    return " ".join(filter(None, ["tune", number and f"X:{number}", title and repr(title)]))
