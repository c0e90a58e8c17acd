"""tagtraum's genres and Last.fm's tags."""

import re
from collections.abc import Iterator
from pathlib import Path

import orjson

from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers.msd.rows import TRACK_ID, rows, track_id
from modulo7.plugins.readers.signatures import ascii_head
from modulo7.plugins.readers.text import decode

_GENRE_ROW = re.compile(rf'(?<![^\r\n])[ \t"]*{TRACK_ID}\b'.encode(), re.IGNORECASE)
_TRACK = re.compile(rf'"{TRACK_ID}"'.encode())
_TAGS = re.compile(rb'"tags"\s*:\s*\[')


def claims_genres(path: Path) -> bool:
    """Tell tagtraum's files from LaTeX's classes."""
    return bool(_GENRE_ROW.search(ascii_head(path)))


def read_genres(path: Path) -> Iterator[Song | ReadError]:
    """Yield each track's genres, the majority's first."""
    has_begun = False
    for number, row in rows(path):
        # What stands above the first track is a heading.
        if not (has_begun := has_begun or bool(_GENRE_ROW.match(row.encode()))):
            continue
        track, *cells = re.split(r"[\t,;]|(?<=^\w{18}) ", row.replace('"', ""))
        try:
            name = track_id(track)
            if not (genres := "; ".join(filter(None, map(str.strip, cells)))):
                raise ReadError("it names no genre")
            yield Song(title=name, metadata={"track_id": name, "genres": genres})
        except ReadError as error:
            yield ReadError(f"line {number:,}: {error}")


def claims_tags(path: Path) -> bool:
    """Tell Last.fm's files from other JSON."""
    text = ascii_head(path)
    return bool(_TRACK.search(text) and (b'"similars"' in text or _TAGS.search(text)))


def read_tags(path: Path) -> Iterator[Song]:
    """Yield the track's title, artist and tags, the heaviest first."""
    try:
        facts = orjson.loads(decode(path.read_bytes()))
        name = track_id(facts["track_id"])
        weighted = sorted(((float(weight), tag) for tag, weight in facts["tags"]), key=lambda pair: -pair[0])
        weights: dict[str, float] = {}
        for weight, tag in weighted:
            # These signs would split the tag in two.
            if whole := " ".join(re.sub("[;,|]", " ", tag).split()):
                weights.setdefault(whole, weight)
    except orjson.JSONDecodeError as error:
        raise ReadError(f"it is not valid JSON: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise ReadError('it needs a "track_id", and "tags" that are pairs of a name and a weight') from error
    metadata = {
        "track_id": name,
        "artist": str(facts.get("artist") or "").strip(),
        "tags": "; ".join(weights),
        "tag_weights": "; ".join(f"{weight:g}" for weight in weights.values()),
    }
    title = str(facts.get("title") or "").strip() or name
    yield Song(title=title, metadata={key: text for key, text in metadata.items() if text})
