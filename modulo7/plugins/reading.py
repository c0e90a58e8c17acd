"""Reading one file with whichever reader claims it."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from modulo7.errors import MissingExtraError, Modulo7Error, ReadError
from modulo7.music import Song
from modulo7.plugins.contracts import Reader
from modulo7.plugins.notations.sargam import using_dialect
from modulo7.plugins.registry import installed


def printable(path: str | os.PathLike[str]) -> str:
    """Return a path as valid Unicode, which a file's name need not be."""
    return os.fsencode(path).decode(errors="replace")


@contextmanager
def as_read_error() -> Iterator[None]:
    """Turn whatever goes wrong with one file into a `ReadError`, so that it costs nothing else."""
    try:
        yield
    except ReadError:
        raise
    except Modulo7Error as error:
        raise ReadError(str(error)) from error
    except OSError as error:
        raise ReadError((error.strerror or str(error)).lower()) from error
    except Exception as error:
        raise ReadError(f"reading it failed unexpectedly ({type(error).__name__}: {error})") from error


def readers_for(name: str) -> list[Reader]:
    """Return the readers of files with such a name, in the order in which they are asked."""
    lowered = name.lower()
    return [reader for reader in installed().readers if lowered.endswith(reader.suffixes)]


def may_hold_songs(name: str) -> bool:
    """Tell by a file's name whether it could hold whole songs, and not only parts of tracks."""
    return any(reader.part is None for reader in readers_for(name))


def may_hold_sargam(name: str) -> bool:
    """Tell by a file's name whether a dialect could change how it is read."""
    return any(reader.source in ("bandish", "zip") for reader in readers_for(name))


def choose_reader(path: Path) -> Reader | None:
    """Return the reader that claims a file, or None if the file is not music."""
    with as_read_error():
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ReadError("it is not a file")
        reader = next((r for r in readers_for(path.name) if r.claims is None or r.claims(path)), None)
    if reader and status.st_size > reader.max_bytes:
        raise ReadError(f"the file is larger than the limit of {reader.max_bytes // 2**20:,} MiB")
    return reader


def missing_extra(name: str) -> str | None:
    """Say what to install, if files with such a name cannot be looked into without it."""
    try:
        for reader in readers_for(name):
            if reader.check_extra:
                reader.check_extra()
    except MissingExtraError as error:
        return str(error)
    return None


def not_music(path: Path) -> ReadError:
    """Explain why no reader claims a file."""
    if advice := missing_extra(path.name):
        return ReadError(advice)
    if readers_for(path.name):
        return ReadError(f"it is not a kind of {path.suffix} file that holds music")
    suffixes = sorted({suffix for reader in installed().readers for suffix in reader.suffixes})
    return ReadError(f"no reader takes this kind of file; the known ones are {' '.join(suffixes)}")


def read_with(reader: Reader, path: Path, dialect: str | None = None) -> list[Song | ReadError]:
    """Return the file's songs, with an error in the place of each bad one."""
    shown = Path(printable(path))
    with using_dialect(dialect), as_read_error():
        entries = [
            entry
            if isinstance(entry, ReadError)
            else replace(
                entry,
                title=entry.title or shown.stem,
                source=entry.source or reader.source,
                path=str(shown),
                position=position,
            )
            for position, entry in enumerate(reader.read(path))
        ]
    if not entries:
        raise ReadError("it holds no songs")
    return entries


def name_first(songs: Sequence[Song]) -> str:
    """Name the first of a file's songs, and say so if it has others."""
    which = f", the first of {len(songs):,} songs in the file" if len(songs) > 1 else ""
    return f"“{songs[0].title}”{which}"


def read_file(path: str | os.PathLike[str], dialect: str | None = None) -> tuple[list[Song], list[ReadError]]:
    """Return a file's songs and the errors of its bad ones. Every message names the file."""
    file = Path(path).expanduser()
    try:
        if (reader := choose_reader(file)) is None:
            raise not_music(file)
        entries = read_with(reader, file, dialect)
        if not (songs := [entry for entry in entries if isinstance(entry, Song)]):
            raise ReadError(str(entries[0]))
    except ReadError as error:
        raise ReadError(f"{printable(file)}: {error}") from error
    return songs, [ReadError(f"{printable(file)}: {e}") for e in entries if isinstance(e, ReadError)]
