"""Handing piano and ensemble pages to Audiveris, a separate program."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from modulo7 import limits
from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers import musicxml

_VARIABLE = "MODULO7_AUDIVERIS"
_FAILURES = {1: "failed", 2: "timed out", 3: "failed and timed out"}


def read(path: Path, pages: Sequence[int]) -> Iterator[Song | ReadError]:
    """Yield the movements on some pages, counted from 1, and an error for whatever went wrong."""
    try:
        program = _program(pages)
        with TemporaryDirectory(prefix="modulo7-") as folder:
            yield from _transcribe(program, path, pages, Path(folder))
    except ReadError as error:
        yield error


def _program(pages: Sequence[int]) -> str:
    if named := os.environ.get(_VARIABLE):
        if program := shutil.which(Path(named).expanduser()):
            return program
        raise ReadError(f"{_VARIABLE} names {named}, which is not a program that can be run")
    if program := shutil.which("audiveris") or shutil.which("Audiveris"):
        return program
    where = f"page {pages[0]}" + (f" and {len(pages) - 1:,} more" if len(pages) > 1 else "")
    raise ReadError(
        f"the staves on {where} are joined into systems, as in piano or ensemble music, and only single "
        f"staves are read without Audiveris; install it, and put it on PATH or name it in {_VARIABLE}"
    )


def _transcribe(program: str, path: Path, pages: Sequence[int], folder: Path) -> Iterator[Song | ReadError]:
    options = ["-batch", "-transcribe", "-export", "-output", str(folder), "-sheets", *map(str, pages)]
    status, last_words = _run([program, *options, "--", str(path.absolute())], folder / "console.txt")
    failure = f"Audiveris {_FAILURES.get(status, 'crashed')} (exit code {status})" if status else None
    # It exits with 0 even when its export fails.
    if not (scores := sorted(folder.rglob("*.mxl"), key=_movement)):
        raise ReadError(f"{failure or 'Audiveris wrote no score'}{last_words and ': '}{last_words}")
    for score in scores:
        try:
            song = musicxml.read_bytes(score.read_bytes())
        except ReadError as error:
            yield ReadError(f"Audiveris's {score.name} cannot be read: {error}")
        else:
            damage = f"{failure}, so pages may be missing" if failure else song.damage
            yield replace(song, confidence=_full_bars(song), damage=damage)


def _run(command: list[str], log: Path) -> tuple[int, str]:
    """Return a command's exit code and the last line that it printed."""
    with log.open("wb") as output:
        process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        status = process.wait(limits.MAX_AUDIVERIS_SECONDS)
    except psutil.TimeoutExpired:
        # The launcher may be a script, with Java as its child.
        for started in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                started.kill()
        process.wait()
        raise ReadError(
            f"Audiveris took more than the limit of {limits.MAX_AUDIVERIS_SECONDS} seconds; "
            "run it yourself and index its .mxl files"
        ) from None
    return int(status or 0), log.read_text("utf-8", "replace").strip().rpartition("\n")[2][:200]


def _movement(score: Path) -> int:
    return int(found[1]) if (found := re.search(r"\.mvt(\d+)\.mxl$", score.name)) else 0


def _full_bars(song: Song) -> float:
    """Return the share of inner bars as long as a time signature says. Audiveris exports no confidence."""
    lengths = np.diff(song.bars.onsets)[1:] if song.bars else np.empty(0)
    if not len(lengths) or not song.metres:
        return 0.5
    return float(np.isclose(lengths[:, None], [metre.quarters for metre in song.metres]).any(axis=1).mean())
