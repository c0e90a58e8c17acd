"""Finding the copies in a database. Nothing is changed or deleted."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import orjson

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.limits import LOWEST_COPY_THRESHOLD
from modulo7.matching.copies import HASHES, group_copies, signature
from modulo7.matching.fingerprints import RUN_NOTES, Fingerprint
from modulo7.progress import bar
from modulo7.schema import SONG
from modulo7.search.documents import Json, as_song

_PAGE = 500


@dataclass(frozen=True, slots=True)
class Copy:
    """One song of a group.

    Attributes:
        similarity: To the group's first song, from the threshold to 1.
        id: The song's id.
        title: Its title.
        path: Its file.
    """

    similarity: float
    id: str
    title: str
    path: str


@dataclass(frozen=True)
class Duplicates(Sequence[Sequence[Copy]]):
    """Groups of copies, largest first.

    Attributes:
        groups: Each has two or more songs: the one that the others were compared with, then the closest.
        searched: How many songs were searched.
        too_short: How many more were left out for having too few notes.
    """

    groups: Sequence[Sequence[Copy]]
    searched: int
    too_short: int

    def __len__(self) -> int:
        return len(self.groups)

    def __getitem__(self, place: Any) -> Any:
        return self.groups[place]

    def __iter__(self) -> Iterator[Sequence[Copy]]:
        return iter(self.groups)


def find_duplicates(database: Database, allowed: Json, threshold: float) -> Duplicates:
    """Group the allowed songs. They are fetched once, and wait in a temporary file rather than in memory."""
    if not LOWEST_COPY_THRESHOLD <= threshold <= 1:
        raise UsageError(f"The threshold must be from {LOWEST_COPY_THRESHOLD} to 1, not {threshold}.")
    database.state()
    signatures, sizes, offsets, too_short = bytearray(), array("q"), array("q"), 0
    request = {"query": allowed, "_source": ["id", "title", "path", SONG]}
    with TemporaryFile() as spool, bar("Seeking copies", None, " songs") as progress:
        for hit in database.songs.scan(request, _PAGE):
            progress.update()
            fingerprint = Fingerprint.of(as_song(hit["_source"]).notes)
            if len(fingerprint) < RUN_NOTES:
                too_short += 1
                continue
            signatures += signature(fingerprint).tobytes()
            sizes.append(len(fingerprint))
            offsets.append(spool.tell())
            spool.write(orjson.dumps(hit["_source"], option=orjson.OPT_APPEND_NEWLINE))

        def document(song: int) -> Any:
            spool.seek(offsets[song])
            return orjson.loads(spool.readline())

        def copy(song: int, similarity: float) -> Copy:
            stored = document(song)
            return Copy(similarity, stored["id"], stored["title"], stored["path"])

        groups = []
        for group in group_copies(
            np.frombuffer(signatures, np.uint16).reshape(-1, HASHES),
            np.frombuffer(sizes, np.int64),
            lambda song: Fingerprint.of(as_song(document(song)).notes),
            threshold,
        ):
            first, *others = (copy(*member) for member in group.items())
            groups.append((first, *sorted(others, key=lambda other: (-other.similarity, other.path))))
    groups.sort(key=lambda group: (-len(group), -group[-1].similarity, group[0].path))
    return Duplicates(groups, len(sizes), too_short)
