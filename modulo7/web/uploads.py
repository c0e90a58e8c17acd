"""Files sent as a request's body: stored for a moment, and read in a worker process."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import anyio
from starlette.requests import ClientDisconnect, Request

from modulo7.errors import ReadError, UsageError
from modulo7.music import Song
from modulo7.plugins.reading import name_first, read_file
from modulo7.plugins.registry import installed
from modulo7.web.errors import TooLargeError, UnavailableError

if TYPE_CHECKING:
    from modulo7.matching.humming_query import Hum

MAX_UPLOAD_BYTES = 32 * 2**20
READING_SECONDS = 120
_SENDING_SECONDS = 120
_AT_ONCE = 16


def known_suffixes() -> list[str]:
    """Return the endings of the files that hold whole songs."""
    return sorted({s for reader in installed().readers if reader.part is None for s in reader.suffixes})


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise TooLargeError(f"The file is larger than the limit of {MAX_UPLOAD_BYTES // 2**20} MiB.")


class Inbox:
    """Receives a few files at a time. It is used only from the event loop."""

    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def received(self, request: Request, name: str) -> AsyncIterator[Path]:
        """Store the body under a name of our own, with the ending that `name` has."""
        known = known_suffixes()
        if not (suffix := max(filter(name.lower().endswith, known), key=len, default=None)):
            raise UsageError(f"The file's name must end in one of {' '.join(known)}.")
        _check_size(int(request.headers.get("content-length", 0)))
        if self._held >= _AT_ONCE:
            raise UnavailableError("Too many files are being read. Try again in a moment.")
        self._held += 1
        try:
            with TemporaryDirectory(prefix="modulo7-upload-") as folder:
                path = Path(folder, f"upload{suffix}")
                await _store(request, path)
                yield path
        finally:
            self._held -= 1


async def _store(request: Request, path: Path) -> None:
    try:
        with path.open("wb") as file, anyio.fail_after(_SENDING_SECONDS):
            async for piece in request.stream():
                _check_size(file.tell() + len(piece))
                file.write(piece)
    except (ClientDisconnect, TimeoutError):
        raise UsageError(f"The whole file did not arrive within {_SENDING_SECONDS} seconds.") from None
    if not path.stat().st_size:
        raise UsageError("The file is empty. Send its bytes as the request's body.")


@contextmanager
def _nameless(path: Path) -> Iterator[None]:
    try:
        yield
    except ReadError as error:
        cause = str(error).removeprefix(f"{path}: ").replace(f"{path.parent}{os.sep}", "")
        raise ReadError(f"The file cannot be read: {cause}") from None


def first_song(path: Path) -> tuple[Song, str]:
    """Return a file's first song, and words that say which it is."""
    with _nameless(path):
        songs, _ = read_file(path)
    return songs[0], name_first(songs)


def tune_in(path: Path) -> "tuple[Hum | str, str]":
    """Return a recording's hum or a score's opening notes, and words that say what they are."""
    from modulo7.search.humming import hum_in, is_recording, opening_of

    with _nameless(path):
        return hum_in(path) if is_recording(path) else opening_of(read_file(path)[0])
