"""Dividing a collection among indexers that need not know of each other."""

import posixpath
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from modulo7.errors import ReadError, UsageError
from modulo7.indexer.origin import digest
from modulo7.plugins.reading import choose_reader, may_hold_songs, printable, readers_for


def steps_within(path: str, root: str) -> list[str]:
    """Split a stored path, from any system, into the names that lead to it from its collection's folder."""
    return [step for step in re.split(r"[\\/]", path.removeprefix(root)) if step]


def _holds_tracks(path: Path) -> bool:
    if not any(reader.part for reader in readers_for(path.name)):
        return False
    if not may_hold_songs(path.name):
        return True
    with suppress(ReadError):
        return bool((reader := choose_reader(path)) and reader.part)
    return False


class Part(NamedTuple):
    """One of several shares of a collection, counted from 1."""

    number: int = 1
    total: int = 1

    @classmethod
    def parse(cls, given: str | tuple[int, int] | None) -> "Part":
        """Read "2/8" or (2, 8). None is the whole."""
        if given is None:
            return cls()
        text = "/".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
        found = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
        if not (found and 1 <= int(found[1]) <= int(found[2])):
            raise UsageError(f"{given!r} is not a part. Write 2/8 for the second of eight, from 1/8 to 8/8.")
        return cls(int(found[1]), int(found[2]))

    @property
    def is_whole(self) -> bool:
        """Whether there is no other part."""
        return self.total == 1

    @property
    def joins_tracks(self) -> bool:
        """Several files make one track, and two indexers that rewrote it at once would lose some."""
        return self.number == 1

    def has(self, path: str, root: str) -> bool:
        """Tell whether a path falls in this part. Suffix and case do not count, so lyrics follow a score."""
        if self.is_whole:
            return True
        stem = posixpath.splitext("/".join(steps_within(path, root)))[0]
        hashed = digest(unicodedata.normalize("NFC", stem).casefold().encode(errors="surrogatepass"))
        return int(hashed, 16) % self.total == self.number - 1

    def reads(self, path: Path, root: Path) -> bool:
        """Tell whether a file is for this part's indexer to read."""
        mine = self.is_whole or self.has(printable(path), printable(root))
        return self.joins_tracks if mine != self.joins_tracks and _holds_tracks(path) else mine
