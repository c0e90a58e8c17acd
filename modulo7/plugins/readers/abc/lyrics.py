"""Words from w: and W: fields."""

import re
from collections import defaultdict

from modulo7.plugins.readers.abc.escapes import unescape

_HYPHENS = re.compile(r"(?<![\s_*|])[\s_*|]*+(?<!\\)-[-\s_*|]*+")
_SPACERS = re.compile(r"[\s_*|~]+")
# Holds the place of a hyphen between syllables until the lines of a verse are together.
_JOINT = "\0"
_JOINTS = re.compile(f"{_JOINT}[{_JOINT}\n]*")
_VERSE_NUMBER = re.compile(r"^\d+\.\s*")


class Lyrics:
    """Collects words. The n-th w: line under each line of music belongs to the n-th verse."""

    def __init__(self) -> None:
        self._verses: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._after_tune: list[str] = []
        self._verse = 0

    def start_staff(self) -> None:
        """Note a new line of music, under which the verses start again."""
        self._verse = 0

    def add_aligned(self, voice: str, text: str) -> None:
        """Take a w: line."""
        self._verses[self._verse, voice].append(text.removesuffix("\\"))
        self._verse += not text.endswith("\\")

    def add_plain(self, text: str) -> None:
        """Take a W: line."""
        self._after_tune.append(unescape(text))

    def text(self) -> str | None:
        """Return the verses in order, each once however many voices sing it, and then the W: lines."""
        verses = (_words(self._verses[key]) for key in sorted(self._verses, key=lambda key: key[0]))
        return "\n".join(filter(None, [*dict.fromkeys(verses), *self._after_tune])) or None


def _words(lines: list[str]) -> str:
    marked = (_SPACERS.sub(" ", _HYPHENS.sub(_JOINT, unescape(line))).strip() for line in lines)
    verse = _JOINTS.sub("", "\n".join(filter(None, marked))).replace("\\-", "-")
    return _VERSE_NUMBER.sub("", verse)
