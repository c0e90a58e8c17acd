"""Deciding which collection a folder is: a known one, perhaps mounted elsewhere, or a new one.

A folder is a known collection of its name if it has at least half of that collection's files
unchanged, and none that differs from a file which still lies in the collection's other folder.
So a move or a copy is not doubled, and a namesake overwrites nothing.

The indexer of one part must agree with the others, whose folders it may not see. So it stays with
the collection that it has added to before, and stops rather than start a numbered namesake.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

from modulo7.cluster.songs import SongIndex
from modulo7.errors import UsageError
from modulo7.indexer.origin import Collection, Stamp, file_digest
from modulo7.indexer.parts import Part, steps_within
from modulo7.plugins.reading import printable
from modulo7.schema import ORIGIN

# Otherwise every part would read the files of all the others. They come in the order of a hash.
_FILES_COMPARED_BY_A_PART = 1_000


def _terms(**paths: str) -> list[dict[str, object]]:
    return [{name: {"terms": {"field": path}}} for name, path in paths.items()]


def _content(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            return file_digest(path)
    return None


class Collections:
    """The collections of a database, and those that one run adds.

    `settle` must store whatever the run has read so far, so that a namesake can be compared with it.
    """

    def __init__(self, songs: SongIndex, settle: Callable[[], None], part: Part) -> None:
        self._songs, self._settle, self._part = songs, settle, part
        self._roots: defaultdict[str, set[str]] = defaultdict(set)
        self._whole: dict[str, bool] = {}
        self._chosen: dict[Path, str] = {}
        sources = _terms(name="collection", root=f"{ORIGIN}.root", whole=f"{ORIGIN}.whole_folder")
        for bucket in songs.buckets({"match_all": {}}, sources):
            self._note(**bucket["key"])

    def _note(self, name: str, root: str, whole: bool) -> None:
        self._roots[name].add(root)
        self._whole[root] = whole or self._whole.get(root, False)

    def is_root(self, folder: Path) -> bool:
        """Whether a collection was indexed from this very folder."""
        return printable(folder) in self._whole

    def holding(self, folder: Path, *, whole: bool) -> Collection:
        """Return the collection of a folder's files: that of the nearest indexed folder, or its own."""
        above = (parent for parent in folder.parents if self._whole.get(printable(parent)))
        root = folder if self.is_root(folder) else next(above, folder)
        if root not in self._chosen:
            self._chosen[root] = self._choose(root)
        return self._claim(self._chosen[root], root, whole)

    def named(self, name: str, folder: Path, *, whole: bool) -> Collection:
        """Return the collection that the user says a folder is."""
        if self._compare(name, folder) is None:
            raise UsageError(
                f"The collection '{name}' has other files of the same names, in "
                f"{', '.join(self._roots[name])}. Choose another name, or remove that collection first."
            )
        self._chosen[folder] = name
        return self._claim(name, folder, whole)

    def _claim(self, name: str, root: Path, whole: bool) -> Collection:
        self._note(name, printable(root), whole)
        return Collection(name, root, self._whole[printable(root)])

    def _choose(self, root: Path) -> str:
        here, base = printable(root), printable(root.name) or "root"
        namesake = re.compile(rf"{re.escape(base)}(~\d+)?")
        known = [name for name, roots in self._roots.items() if here in roots or namesake.fullmatch(name)]
        for name in sorted(
            known, key=lambda name: (self._roots[name] != {here}, here not in self._roots[name])
        ):
            share, sharing = self._compare(name, root), not self._part.is_whole and here in self._roots[name]
            if share is not None and (share >= 0.5 or sharing):
                return name
        if base in self._roots and not self._part.is_whole:
            raise UsageError(
                f"The files in {here} differ from those of the collection '{base}'. "
                "Give every part the same files and the same --collection."
            )
        fresh = (base if number == 1 else f"{base}~{number}" for number in count(1))
        return next(name for name in fresh if name not in self._roots)

    def _compare(self, name: str, root: Path) -> float | None:
        """Return the share of a collection's files that a folder has too, or None if they clash."""
        here = printable(root)
        if self._roots.get(name, {here}) == {here}:
            return 1
        if name in self._chosen.values():
            self._settle()
        same = files = 0
        sources = _terms(stamp=f"{ORIGIN}.stamp", root=f"{ORIGIN}.root", path="path")
        most = None if self._part.is_whole else _FILES_COMPARED_BY_A_PART
        for bucket in islice(self._songs.buckets({"term": {"collection": name}}, sources), most):
            stored, original = bucket["key"], Path(bucket["key"]["path"])
            files += 1
            if stored["root"] == here:
                same += 1
                continue
            content = _content(root.joinpath(*steps_within(stored["path"], stored["root"])))
            if content == Stamp.parse(stored["stamp"]).content:
                same += 1
            elif content and _content(original) not in (None, content):
                return None
        return same / max(files, 1)
