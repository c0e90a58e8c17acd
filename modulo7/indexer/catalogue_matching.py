"""Finding the stored songs that each row of a catalogue names."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from modulo7.cluster.database import Database
from modulo7.indexer.attach import stored_songs
from modulo7.indexer.catalogue_file import Catalogue, Row
from modulo7.indexer.report import Unmatched
from modulo7.indexer.stored import ingredients
from modulo7.schema import ORIGIN

_SONGS_PER_FETCH = 256


class Match(NamedTuple):
    """A row, and the ids of its songs."""

    row: Row
    songs: list[str]


class _Best(NamedTuple):
    """The closest way in which a name was found, and the songs of each file found that way."""

    rank: int
    files: dict[str, list[str]]


def _plain(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))


def _caseless(names: list[str]) -> list[str]:
    # The mark keeps these apart from names that happen to be in lower case.
    return [f"\0{name.casefold()}" for name in names]


def _ways_to_name(path: str, root: str) -> list[str]:
    """Return a file's names, closest first: absolute, in its collection, from above that, and bare."""
    path, root = _plain(path), _plain(root).rstrip("/")
    inside = path.removeprefix(f"{root}/")
    names = [path, inside, f"{posixpath.basename(root)}/{inside}", posixpath.basename(path)]
    names += [posixpath.splitext(name)[0] for name in names]
    return names + _caseless(names)


class _Files:
    """The stored files that bear any of the catalogue's names. One pass, keeping only those."""

    def __init__(self, database: Database, catalogue: Catalogue) -> None:
        self._folder, self._real = str(catalogue.path.absolute().parent), cache(os.path.realpath)
        wanted = {name for row in catalogue.rows if row.file for name in self._spellings(row.file)}
        wanted_ids = {row.song_id for row in catalogue.rows}
        self._best: dict[str, _Best] = {}
        self.ids = set[str]()
        for song in stored_songs(database, ["path", f"{ORIGIN}.root"]):
            if song["id"] in wanted_ids:
                self.ids.add(song["id"])
            for rank, name in enumerate(_ways_to_name(song["path"], song[ORIGIN]["root"])):
                if name in wanted:
                    if name not in self._best or rank < self._best[name].rank:
                        self._best[name] = _Best(rank, defaultdict(list))
                    if rank == self._best[name].rank:
                        self._best[name].files[song["path"]].append(song["id"])

    def _spellings(self, typed: str) -> list[str]:
        name = _plain(typed)
        folder, last = posixpath.split(name)
        folder = posixpath.join(self._folder, folder)
        names = [name, _plain(f"{folder}/{last}"), _plain(f"{self._real(folder)}/{last}")]
        return names + _caseless(names)

    def named(self, typed: str) -> dict[str, list[str]]:
        """Return the songs of each file that fits a name best."""
        found = [self._best[name] for name in self._spellings(typed) if name in self._best]
        return min(found, key=lambda best: best.rank).files if found else {}


def _tunes(database: Database, ids: list[str]) -> dict[str, list[str]]:
    """Return a book's songs by their own numbers (ABC's X:), or else by their places from 1."""
    numbers = defaultdict(list)
    for start in range(0, len(ids), _SONGS_PER_FETCH):
        for song_id, source in database.songs.get(ids[start : start + _SONGS_PER_FETCH]).items():
            song = ingredients(source)[0]
            number = song.metadata.get("number", "") if song.source == "abc" else ""
            numbers[(number or str(song.position + 1)).lstrip("0")].append(song_id)
    return numbers


def match_rows(database: Database, catalogue: Catalogue) -> Iterator[Match | Unmatched]:
    """Yield each row's songs, or why it has none."""
    files = _Files(database, catalogue)
    books: dict[str, dict[str, list[str]]] = {}

    def songs_of(row: Row) -> list[str] | str:
        if row.song_id:
            return [row.song_id] if row.song_id in files.ids else "no song has that id"
        if not row.file:
            return "it names no file"
        if not (found := files.named(row.file)):
            return "no indexed file has that path or name"
        if len(found) > 1:
            return f"it could be any of {len(found):,} files, such as {' and '.join(sorted(found)[:2])}"
        ((path, ids),) = found.items()
        if not row.tune:
            return ids
        if path not in books:
            books[path] = _tunes(database, ids)
        tunes = books[path].get(row.tune.lstrip("0"), [])
        return tunes if len(tunes) == 1 else f"the file has {len(tunes) or 'no'} tunes with that number"

    for row in catalogue.rows:
        songs = songs_of(row)
        yield Unmatched(row.line, row.name, songs) if isinstance(songs, str) else Match(row, songs)
