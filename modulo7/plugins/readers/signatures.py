"""Telling from its first bytes that a file with a shared or wrong suffix is music."""

import re
from pathlib import Path

_HEAD_BYTES = 2**16
_MIDI = re.compile(rb"MThd\0\0\0\x06|RIFF.{4}RMID", re.DOTALL)
_IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]")
_KERN = re.compile(rb"(?<![^\r\n\t])\*\*kern\s")
# A key, and further down a note beside a bar line: a singer's initial in lyrics gives only the first.
_ABC_KEY = re.compile(rb"(?<![^\r\n])[ \t]*K ?:[ \t]*(?:[A-H]|none)")
_ABC_BAR = re.compile(rb"[A-Ga-gz][,'/0-9)\]-]{0,9} {0,9}:?\|")
_ABC_NUMBER = re.compile(rb"(?<![^\r\n])[ \t]*X ?:[ \t]*[0-9]")


def head(path: Path) -> bytes:
    """Return enough of a file to tell its format."""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def is_midi(path: Path) -> bool:
    """Tell whether a file opens with a MIDI header."""
    return bool(_MIDI.match(head(path)))


def is_image(path: Path) -> bool:
    """Tell whether a file opens as PNG, JPEG or TIFF does."""
    return bool(_IMAGE.match(head(path)))


def is_pdf(path: Path) -> bool:
    """Tell whether a file has a PDF header, which need not come first."""
    return b"%PDF-" in head(path)[:1024]


def is_kern(path: Path) -> bool:
    """Tell whether a text opens a **kern spine."""
    return bool(_KERN.search(ascii_head(path)))


def is_abc(path: Path) -> bool:
    """Tell whether a text has a K: field, with an X: field before it or a bar of notes after it."""
    text = ascii_head(path)
    key = _ABC_KEY.search(text)
    return bool(key and (_ABC_NUMBER.search(text, 0, key.start()) or _ABC_BAR.search(text, key.end())))


def ascii_head(path: Path) -> bytes:
    """Return the head without zero bytes and byte order marks: markup in any Unicode encoding is ASCII."""
    return head(path).translate(None, b"\0\xef\xbb\xbf\xfe\xff")
