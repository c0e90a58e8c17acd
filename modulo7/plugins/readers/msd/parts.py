"""Putting a track together from the parts that different files hold."""

from collections.abc import Mapping
from dataclasses import replace

from modulo7.music import Song

ANALYSIS, WORDS, GENRES, TAGS = "analysis", "words", "genres", "tags"
# The parts that make a song by themselves. A song's file is that of the first which it has.
SUBSTANCE = (ANALYSIS, WORDS)
_OWN_FACTS = {WORDS: ("lyrics_form",), GENRES: ("genres",), TAGS: ("tags", "tag_weights")}
_ANALYSED = "mp3"


def _own_facts(song: Song, kind: str) -> dict[str, str]:
    return {name: song.metadata[name] for name in _OWN_FACTS[kind] if name in song.metadata}


def parts_of(song: Song) -> dict[str, Song]:
    """Undo `joined`."""
    track = {"track_id": song.metadata["track_id"]}
    parts = {kind: Song(metadata=track | _own_facts(song, kind)) for kind in (GENRES, TAGS)}
    if song.lyrics:
        parts[WORDS] = Song(lyrics=song.lyrics, metadata=track | _own_facts(song, WORDS))
    others = {name for names in _OWN_FACTS.values() for name in names}
    rest = {name: text for name, text in song.metadata.items() if name not in others}
    if song.source == _ANALYSED:
        parts[ANALYSIS] = replace(song, lyrics=None, metadata=rest)
    else:
        parts[TAGS] = Song(title=song.title, metadata={**rest, **parts[TAGS].metadata})
    return parts


def joined(track: str, parts: Mapping[str, Song]) -> Song:
    """Return the song of a track. The analysis has the last word on its title and artist."""
    ranked = [parts[kind] for kind in (ANALYSIS, TAGS, GENRES, WORDS) if kind in parts]
    return replace(
        parts.get(ANALYSIS, Song()),
        title=next((part.title for part in ranked if part.title not in ("", track)), track),
        lyrics=parts[WORDS].lyrics if WORDS in parts else None,
        metadata=dict(
            sorted({n: text for part in ranked[::-1] for n, text in part.metadata.items()}.items())
        ),
        source=_ANALYSED if ANALYSIS in parts else "lyrics",
        position=0,
    )
