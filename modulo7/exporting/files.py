"""Writing a file whole or not at all."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from modulo7.errors import Modulo7Error, UsageError
from modulo7.music import Song
from modulo7.plugins.contracts import deferred
from modulo7.plugins.reading import printable

ARCHIVE_SUFFIX = ".avro"
_MIDI: Callable[[Song], bytes] = deferred("modulo7.exporting.midi:to_midi")
_MUSICXML: Callable[[Song], bytes] = deferred("modulo7.exporting.musicxml:to_musicxml")
_WRITERS = {".mid": _MIDI, ".midi": _MIDI, ".musicxml": _MUSICXML, ".xml": _MUSICXML}


def is_archive(path: str | os.PathLike[str]) -> bool:
    """Tell by its name whether a path is an archive."""
    return Path(path).suffix.lower() == ARCHIVE_SUFFIX and not Path(path).expanduser().is_dir()


def refuse_existing(path: Path, force: bool) -> None:
    """Raise if something has this name, unless it may be replaced."""
    if not force and os.path.lexists(path):
        raise UsageError(f"{printable(path)} exists already. Choose another name, or use --force.")


@contextmanager
def new_file(name: str | os.PathLike[str], *, force: bool) -> Iterator[BinaryIO]:
    """Open a file that takes its name only once it is complete."""
    path = Path(name).expanduser()
    refuse_existing(path, force)
    draft = path.parent / f".modulo7-{uuid4().hex}"
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        refuse_existing(path, force)
        draft.replace(path)
    except OSError as error:
        raise Modulo7Error(f"Cannot write {printable(path)}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write(song: Song, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write a song as MIDI or MusicXML, by the path's ending. Only `force` replaces an existing file."""
    if (writer := _WRITERS.get(Path(path).suffix.lower())) is None:
        raise UsageError(f"One song is written to a file that ends in one of {' '.join(_WRITERS)}.")
    with new_file(path, force=force) as file:
        file.write(writer(song))
