"""Deleting stored songs: those whose files are gone, or those that the user names."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from modulo7.cluster.connection import Json
from modulo7.cluster.songs import SongIndex, Write
from modulo7.errors import ClusterError
from modulo7.indexer.origin import Collection
from modulo7.indexer.parts import Part, steps_within
from modulo7.indexer.report import Failure, IndexReport
from modulo7.plugins.reading import printable
from modulo7.schema import ORIGIN

_DELETES_PER_REQUEST = 5_000


def site_of(folder: Path) -> str:
    """Describe a folder by its inode and the mount point of its drive."""
    with suppress(OSError):
        real = folder.resolve()
        mount = next(place for place in (real, *real.parents) if os.path.ismount(place))
        return f"{folder.stat().st_ino} {printable(mount)}"
    return ""


def delete(songs: SongIndex, ids: Iterable[str]) -> int:
    """Delete songs, and return how many."""
    remaining, count = iter(ids), 0
    while batch := list(islice(remaining, _DELETES_PER_REQUEST)):
        for reason in songs.write([Write(song_id, None) for song_id in batch]).values():
            raise ClusterError(f"OpenSearch refused to delete a song: {reason}")
        count += len(batch)
    songs.refresh()
    return count


@lru_cache(maxsize=64)
def _names_in(folder: Path) -> frozenset[str]:
    """List a folder as paths are stored, which for a name that is not Unicode is not as it is on disk."""
    return frozenset(printable(entry.name) for entry in folder.iterdir())


def _is_missing(path: Path) -> bool:
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    return False


def _doubt(path: Path, top: Path, site: str) -> Path | None:
    """Return the folder whose drive may be unmounted, or None if a missing file was really deleted."""
    inode, _, mount = site.partition(" ")
    step = next(place for place in (path, *path.parents) if not _is_missing(place.parent))
    nearest = step.parent
    try:
        names = _names_in(nearest)
        # An unmounted drive leaves an empty folder, which is not the folder that the file was in.
        emptied = nearest != top and nearest == path.parent and str(nearest.stat().st_ino) == inode
    except OSError:
        return nearest
    if step.name in names or not (emptied or any(name[0] != "." for name in names)):
        return nearest
    return Path(mount) if mount and Path(mount).is_relative_to(top) and not os.path.ismount(mount) else None


def prune_folder(
    songs: SongIndex, top: Path, collection: Collection, part: Part, report: IndexReport
) -> None:
    """Delete a part's songs whose files lay under a folder and are gone. Where that is in doubt, say so."""
    _names_in.cache_clear()
    doubts: Counter[Path] = Counter()
    under_top = {"prefix": {"path": f"{printable(top).rstrip(os.sep)}{os.sep}"}}
    query = {"bool": {"should": [{"term": {"collection": collection.name}}, under_top]}}

    def is_gone(source: Json) -> bool:
        if not part.has(source["path"], source[ORIGIN]["root"]):
            return False
        stored = path = Path(source["path"])
        if source["collection"] == collection.name:
            # The collection may have been moved since.
            path = collection.root.joinpath(*steps_within(source["path"], source[ORIGIN]["root"]))
        if not (path.is_relative_to(top) and _is_missing(path) and _is_missing(stored)):
            return False
        if folder := _doubt(path, top, source[ORIGIN].get("site", "")):
            doubts[folder] += "\ufffd" not in source["path"]
        return folder is None

    hits = songs.scan({"query": query, "_source": ["path", "collection", f"{ORIGIN}.root", f"{ORIGIN}.site"]})
    report.removed += delete(songs, (hit["_id"] for hit in hits if is_gone(hit["_source"])))
    report.failed += [
        Failure(
            printable(folder),
            f"its {count:,} songs were not pruned, since a drive may be unmounted here. "
            "If the files are really gone, use `modulo7 remove`.",
        )
        for folder, count in (+doubts).items()
    ]
