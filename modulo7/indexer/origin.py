"""Where a song comes from: its id, and the stamp that tells whether its file has changed."""

import hashlib
import os
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from modulo7.indexer.inheritance import Bequest
from modulo7.plugins.reading import printable


def digest(data: bytes) -> str:
    """Return a short hash, long enough that a billion songs are unlikely to share one."""
    return hashlib.blake2b(data, digest_size=10).hexdigest()


def file_digest(path: Path) -> str:
    """Return a short hash of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def _hash_of(*parts: object) -> str:
    return digest("\0".join(map(str, parts)).encode(errors="surrogatepass"))


@cache
def _release() -> str:
    return version("modulo7")


@dataclass(frozen=True)
class Collection:
    """A named set of files, and the folder in which they now lie.

    Attributes:
        name: Part of every song's id.
        root: The folder.
        whole_folder: False if only single files of the folder were named.
    """

    name: str
    root: Path
    whole_folder: bool = True


class Stamp(NamedTuple):
    """What each song records of its file. A file is up to date when `songs` songs bear its stamp.

    Attributes:
        file: The file's key.
        seen: A hash of its place, size and time, and of the release that read it.
        songs: How many songs it holds, bad ones included.
        content: Its digest.
        joined: One bit for each of its companions, set if that became its song's lyrics.
    """

    file: str
    seen: str
    songs: int
    content: str
    joined: int = 0

    @classmethod
    def parse(cls, text: str) -> "Stamp":
        """Undo `str`."""
        file, seen, songs, content, joined = text.split()
        return cls(file, seen, int(songs), content, int(joined))

    def __str__(self) -> str:
        return " ".join(map(str, self))


@dataclass(frozen=True)
class SourceFile:
    """A file of a collection, as it was found.

    Attributes:
        path: Where it is.
        collection: What it belongs to.
        size: Its bytes.
        modified: When it last changed, in nanoseconds.
        site: Its folder, as `pruning.site_of` describes it.
        companions: The lyrics files of the same name.
        earlier: Its stored songs, if any of them has attachments.
        dialect: How to read its sargam, if the user has said.
    """

    path: Path
    collection: Collection
    size: int
    modified: int
    site: str = ""
    companions: tuple["SourceFile", ...] = ()
    earlier: tuple[Bequest, ...] = ()
    dialect: str | None = None

    @cached_property
    def key(self) -> str:
        """Names the file by its collection and its path in it, wherever that is mounted."""
        inside = str(self.path).removeprefix(str(self.collection.root)).strip(os.sep).replace(os.sep, "/")
        # macOS decomposes the accents in names.
        return _hash_of(*(unicodedata.normalize("NFC", part) for part in (self.collection.name, inside)))

    @property
    def seen(self) -> str:
        """Changes whenever the file should be read again."""
        besides = filter(None, (self.dialect, *(companion.seen for companion in self.companions)))
        return _hash_of(self.path, self.size, self.modified, _release(), *besides)

    @property
    def shown(self) -> str:
        """The path, for messages."""
        return printable(self.path)

    def song_id(self, position: int) -> str:
        """Return the id of the song at a place in the file."""
        return _hash_of(self.key, position)
