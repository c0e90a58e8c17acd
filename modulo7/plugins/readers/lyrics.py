"""Lyrics alone, as plain text or as LRC, whose lines carry times."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from modulo7.errors import ReadError
from modulo7.limits import MAX_LYRICS_BYTES
from modulo7.music import Song
from modulo7.plugins.readers.text import decode

_TIME = re.compile(r"\[(\d{1,3}):(\d{1,2}(?:[.:,]\d{1,3})?)\]")
_WORD_TIME = re.compile(r"<\d{1,3}:\d{1,2}(?:[.:,]\d{1,3})?>")
_TAG = re.compile(
    r"\[\s*([a-z#]+)\s*:(.*)\]|(title|artist|album|composer|author)\s*:\s*(\S.*)", re.IGNORECASE
)
_TAG_NAMES = {
    "ti": "title",
    "ar": "artist",
    "al": "album",
    "au": "composer",
    "author": "lyricist",
    "lr": "lyricist",
}
_SECTION = re.compile(r"\[[^\]]*\]")

_PAPERWORK_NAME = re.compile(
    r"(?<![a-z])(read[ _-]?me|licen[cs]es?|lisez[ _-]?moi|liesmich|leeme|changelog|requirements|cmakelists)"
    r"(?![a-z])"
    r"|^\W*(about|authors|changes|checksums?|contents|contributors|copying|copyright|credits|files|index|info"
    r"|install|log|manifest|news|notes|notice|playlist|robots|sources?|todo"
    r"|track[ _-]?list(ing)?|version)[\W\d]*$"
)
_PAPERWORK_WORD = re.compile(
    r"\b(copyright|data ?sets?|director(?:y|ies)|download(?:ed)?|e-?mail|files?|folders?|formats?"
    r"|https?|install|licen[cs]ed?|midi|musicxml|permission|scann?(?:ed|s)|software"
    r"|transcri(?:bed|ptions?)|version|warranty|www)\b"
)


def _parse(text: str) -> tuple[dict[str, str], str]:
    tags: dict[str, str] = {}
    lines: list[tuple[float, str]] = []
    now = 0.0
    for line in map(str.strip, text.splitlines()):
        times = [
            60 * int(minutes) + float(re.sub("[:,]", ".", seconds))
            for minutes, seconds in _TIME.findall(line)
        ]
        words = " ".join(_WORD_TIME.sub("", _TIME.sub("", line)).split())
        tag = _TAG.fullmatch(words)
        if tag and (tag[1] or not any(sung for _, sung in lines[-3:])):
            name = (tag[1] or tag[3]).lower()
            tags.setdefault(_TAG_NAMES.get(name, name), (tag[2] or tag[4] or "").strip())
        elif not _SECTION.fullmatch(words):
            # A line with several times is sung at each of them.
            lines += [(time, words) for time in times or [now]]
            now = (times or [now])[0]
    sung = "\n".join(words for _, words in sorted(lines, key=lambda line: line[0]))
    return tags, unicodedata.normalize("NFC", re.sub(r"\n{3,}", "\n\n", sung).strip())


def claims(path: Path) -> bool:
    """Tell lyrics from the other text that lies among music: READMEs, licences, lists and tables."""
    if _PAPERWORK_NAME.search(path.stem.lower()) or path.stat().st_size > MAX_LYRICS_BYTES:
        return False
    text = _parse(decode(path.read_bytes()))[1].lower()
    printed = "".join(text.split())
    letters = sum(unicodedata.category(character)[0] in "LM" for character in printed)
    paperwork = _PAPERWORK_WORD.findall(text)
    is_paperwork = len(set(paperwork)) > 2 and len(paperwork) > len(text.split()) / 50
    return letters > 0.7 * len(printed) and "\0" not in text and not is_paperwork


def read(path: Path) -> Iterator[Song]:
    """Yield the file's one song, which has words and no notes."""
    tags, lyrics = _parse(decode(path.read_bytes()))
    if "\0" in lyrics:
        raise ReadError("it is not text")
    if not lyrics:
        raise ReadError("it holds no lyrics")
    metadata = {name: tags[name] for name in ("artist", "album", "lyricist") if tags.get(name)}
    yield Song(title=tags.get("title", ""), composer=tags.get("composer"), lyrics=lyrics, metadata=metadata)
