"""Titles, track names, lyrics and other text."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from modulo7.plugins.readers.midi.chunks import Track
from modulo7.plugins.readers.midi.events import COPYRIGHT, LYRIC, MARKER, NAME, TEXT
from modulo7.plugins.readers.midi.titles import is_title
from modulo7.plugins.readers.text import decode

# White space stays, and so does the escape of ISO-2022 encodings.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\x1b"))
_ENCODED = re.compile(rb"[\x1b\x80-\xff]")
_LINE_MARKS = (b"/", b"\\")
_LINE_BREAK = re.compile(r"[/\\\r\n]")
# The MIDI Association's tags for encoding and song information, such as {@LATIN}.
_LYRIC_TAG = re.compile(r"\{[@#][^{}]*\}")
_COMPOSER_TAG = re.compile(rb"\{#composer=([^{}]+)\}", re.IGNORECASE)
_KARAOKE_TAG = re.compile(rb"@[A-Z]")
_SYLLABLE_HYPHEN = re.compile(rb"(?<=[^\s-]) ?- ?\Z")
_FEWEST_UNTAGGED_SYLLABLES = 4


class Words(NamedTuple):
    """All the text of a song."""

    title: str
    composer: str | None
    track_names: list[str]
    lyrics: str | None
    metadata: dict[str, str]


def read_words(tracks: Sequence[Track]) -> Words:
    """Sort the tracks' text events into names, lyrics and metadata."""
    texts = [_texts(track, TEXT) for track in tracks]
    lyrics = [_texts(track, LYRIC) for track in tracks]
    tags = [text for track in texts + lyrics for text in track if _KARAOKE_TAG.match(text)]
    karaoke, comments = _split_karaoke(texts, is_tagged=any(tag[:2] in (b"@K", b"@T") for tag in tags))
    names = _decode_lines([next(iter(_texts(track, NAME)), b"") for track in tracks])
    headings, info, language = (
        _decode_lines(tag[2:] for tag in tags if tag.startswith(mark)) for mark in (b"@T", b"@I", b"@L")
    )
    copyrights, markers = (
        _decode_lines(text for track in tracks for text in _texts(track, kind))
        for kind in (COPYRIGHT, MARKER)
    )
    facts = {
        "artist": headings[1:2],
        "copyright": copyrights,
        "comment": headings[2:] + info + _decode_lines(comments),
        "markers": markers,
        "karaoke_language": language[:1],
    }
    metadata = {name: text for name, lines in facts.items() if (text := _distinct_lines(lines))}
    title = next(iter(headings), "") or _sequence_title(names[0], tracks)
    tagged = (found[1] for track in lyrics for text in track if (found := _COMPOSER_TAG.search(text)))
    composer = next(iter(_decode_lines(tagged)), None)
    return Words(title, composer, names, _lyrics(karaoke, lyrics, tags), metadata)


def _texts(track: Track, kind: int) -> list[bytes]:
    return [text for meta in track.of_kind(kind) if (text := meta.data.translate(None, _CONTROLS))]


def _untagged(texts: Iterable[bytes]) -> list[bytes]:
    return [text for text in texts if not _KARAOKE_TAG.match(text)]


def _distinct_lines(lines: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(filter(None, lines)))


def _decode_lines(texts: Iterable[bytes]) -> list[str]:
    """Decode each text to one line, in one go: alone, most are too short to show their encoding."""
    lines = [b" ".join(text.split()) for text in texts]
    # English instrument names beside a short Chinese title would outvote it.
    encoded = [line for line in lines if _ENCODED.search(line)]
    decoded = dict(zip(encoded, decode(b"\n".join(encoded)).split("\n"), strict=False)) if encoded else {}
    return [decoded.get(line, line.decode("ascii", "replace")).strip() for line in lines]


def _sequence_title(name: str, tracks: Sequence[Track]) -> str:
    names_a_part = len(tracks[0].notes) and any(len(track.notes) for track in tracks[1:])
    return name if is_title(name) and not names_a_part else ""


def _split_karaoke(texts: list[list[bytes]], is_tagged: bool) -> tuple[list[bytes], list[bytes]]:
    """Part the text events into karaoke syllables, which fill one track after its tags, and comments."""
    busiest = max(texts, key=lambda track: len(_untagged(track)))
    first_tag = next((place for place, text in enumerate(busiest) if _KARAOKE_TAG.match(text)), 0)
    syllables = _untagged(busiest[first_tag:])
    is_marked = any(text.startswith(_LINE_MARKS) and text[1:2].isalpha() for text in syllables)
    if is_tagged + is_marked + (len(syllables) >= _FEWEST_UNTAGGED_SYLLABLES) < 2:
        return [], _untagged(text for track in texts for text in track)
    others = (track[:first_tag] if track is busiest else track for track in texts)
    return syllables, _untagged(text for track in others for text in track)


def _lyrics(karaoke: list[bytes], lyric_events: list[list[bytes]], tags: list[bytes]) -> str | None:
    """Take the fuller of the two kinds of lyrics. Parts that sing the same words give them once."""
    parts = dict.fromkeys(_join_lyric_events(_untagged(track)) for track in lyric_events if track)
    sung = max(_join(karaoke), b"\n".join(parts), key=len)
    if not sung:
        return None
    # A few accents alone may look Cyrillic; the headings were typed with the words.
    text = decode(sung, b"\n".join([*(tag[2:] for tag in tags if tag.startswith(b"@T")), sung]))
    # Lines are split after decoding, since a backslash can be half of a Shift-JIS or GBK character.
    lines = _LINE_BREAK.split(_LYRIC_TAG.sub("", text))
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines))) or None


def _join_lyric_events(syllables: list[bytes]) -> bytes:
    """Join syllables. Where none marks the edge of a word, each one without a hyphen ends a word."""
    has_edges = any(text.startswith((b" ", *_LINE_MARKS)) or text.endswith(b" ") for text in syllables)
    # Chinese and Japanese have no spaces to restore.
    is_latin = 2 * sum(map(bytes.isascii, syllables)) > len(syllables)
    return _join(syllables, b" " if is_latin and not has_edges else b"")


def _join(syllables: list[bytes], gap: bytes = b"") -> bytes:
    pieces = (_SYLLABLE_HYPHEN.subn(b"", text) for text in syllables)
    return b"".join(text if is_continued else text + gap for text, is_continued in pieces)
