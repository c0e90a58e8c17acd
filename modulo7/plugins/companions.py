"""Lyrics files that go with a score of the same name."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

from modulo7.music import Song
from modulo7.plugins.reading import may_hold_songs, readers_for

LYRICS = "lyrics"


def with_lyrics(song: Song, text: str) -> Song:
    """Return a song with more lyrics. Words that it has already are not doubled."""
    own, new = ("".join(filter(str.isalpha, words.casefold())) for words in (song.lyrics or "", text))
    if own in new:
        return replace(song, lyrics=text)
    return song if new in own else replace(song, lyrics=f"{song.lyrics}\n\n{text}")


def may_be_lyrics(name: str) -> bool:
    """Tell by a file's name whether the lyrics reader would be asked about it."""
    return any(reader.source == LYRICS and not reader.part for reader in readers_for(name))


def namesakes(names: Iterable[str]) -> dict[str, list[str]]:
    """Map each score among some file names to the text files that share its name, whatever the case."""
    scores, texts = [], defaultdict(list)
    for name in filter(may_hold_songs, names):
        stem = unicodedata.normalize("NFC", PurePath(name).stem).casefold()
        if may_be_lyrics(name):
            texts[stem].append(name)
        else:
            scores.append((name, stem))
    return {name: texts[stem] for name, stem in scores if stem in texts}
