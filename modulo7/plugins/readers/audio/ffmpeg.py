"""MP4 and WebM, which only ffmpeg decodes."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from modulo7.errors import ReadError
from modulo7.plugins.readers.signatures import head

_PIECE_BYTES = 2**18


def is_needed(path: Path) -> bool:
    """Whether the file is MP4 or WebM. Phones and browsers often save these under other suffixes."""
    start = head(path)
    return start[4:8] == b"ftyp" or start.startswith(b"\x1aE\xdf\xa3")


def _opening(program: str, path: Path) -> list[str]:
    found = shutil.which(program)
    if found is None:
        raise ReadError(
            f"it is m4a or webm, which needs {program} on the PATH; install ffmpeg, or save it as wav or mp3"
        )
    # Playlists and the like name other files and addresses, so their formats are ruled out.
    only = ["-protocol_whitelist", "file", "-format_whitelist", "mov,matroska"]
    return [found, "-v", "error", *only, "-i", f"file:{path.absolute()}"]


def pieces(path: Path, rate: int) -> Iterator[NDArray[np.float32]]:
    """Yield the first audio stream in mono, then raise `ReadError` if any of it could not be decoded."""
    output = ["-nostdin", "-map", "0:a:0", "-ac", "1", "-ar", str(rate), "-f", "f32le", "-"]
    command = [*_opening("ffmpeg", path), *output]
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process:
            assert process.stdout
            while piece := process.stdout.read(_PIECE_BYTES):
                yield np.frombuffer(piece, "<f4", len(piece) // 4)
        log.seek(0)
        complaint = log.readline(300).decode(errors="replace").rpartition("] ")[2].strip()
    if "matches no streams" in complaint:
        raise ReadError("it has no sound track")
    if complaint or process.returncode:
        raise ReadError(f"ffmpeg could not decode it ({complaint or 'no reason given'})")


def tags(path: Path) -> dict[str, str]:
    """Return the container's tags under lower-case names."""
    command = [*_opening("ffprobe", path), "-show_entries", "format_tags", "-of", "json"]
    answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    found = {} if answer.returncode else json.loads(answer.stdout).get("format", {}).get("tags", {})
    return {name.lower(): text for name, text in found.items()}
