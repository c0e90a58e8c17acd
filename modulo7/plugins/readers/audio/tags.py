"""What a recording's tags say about it."""

import os
from contextlib import suppress
from pathlib import Path

import mutagen
import soundfile
from mutagen.id3 import ID3

from modulo7.plugins.readers.audio import ffmpeg

# Our name, then the ID3 frame and the name that other formats use.
_TAGS = {
    "title": ("TIT2", "title"),
    "artist": ("TPE1", "artist"),
    "album": ("TALB", "album"),
    "composer": ("TCOM", "composer"),
    "genre": ("TCON", "genre"),
    "year": ("TDRC", "date"),
    "lyrics": ("USLT", "lyrics"),
}


def read_tags(path: Path) -> dict[str, str]:
    """Return the tags that are there. A broken tag costs only itself."""
    found = ffmpeg.tags(path) if ffmpeg.is_needed(path) else _embedded(path)
    tags = {name: found.get(common, "").strip() for name, (_, common) in _TAGS.items()}
    tags["year"] = tags["year"][:4]
    return {name: text for name, text in tags.items() if text}


def _embedded(path: Path) -> dict[str, str]:
    # mutagen does not read a WAV file's INFO chunk.
    with soundfile.SoundFile(os.fsencode(path)) as file:
        found: dict[str, str] = file.copy_metadata()
    with suppress(mutagen.MutagenError):
        tags = getattr(mutagen.File(path), "tags", None) or {}
        for frame, common in _TAGS.values():
            texts = map(str, tags.getall(frame)) if isinstance(tags, ID3) else tags.get(common, ())
            if text := "; ".join(texts).replace("\0", "; "):
                found[common] = text
    return found
