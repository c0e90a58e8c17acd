"""Estimating the genres of new lyrics and of untagged songs."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from modulo7.cluster.connection import Json
from modulo7.cluster.database import Database
from modulo7.errors import Modulo7Error, UsageError
from modulo7.indexer.attach import attach, stored_songs
from modulo7.lyrics.bags import Bag, count_matrix, song_bag
from modulo7.lyrics.genre_examples import BAG_PARTS, Examples, stored_bag
from modulo7.lyrics.genre_schemes import Estimator, Parameters
from modulo7.lyrics.labels import having
from modulo7.matching.sentences import is_bag
from modulo7.music import Song
from modulo7.schema import ESTIMATED_GENRES
from modulo7.songs import read

_SONGS_AT_ONCE = 2_000

# An id, a title and the words.
Subject = tuple[str | None, str | None, Bag]


@dataclass(frozen=True)
class Estimate:
    """The labels that some lyrics suggest.

    Attributes:
        id: The song's id, if it is a stored one.
        title: Its title, unless it was typed.
        genres: The labels, surest first. Empty if no labelled song is like it.
        scores: One for each label, from 0 to 1.
    """

    id: str | None
    title: str | None
    genres: list[str]
    scores: list[float]


def given(lyrics: str | os.PathLike[str] | Song, song_id: str | None = None) -> list[Subject]:
    """Return a text, a song or each song of a file as something to estimate."""
    songs = (
        [Song(lyrics=lyrics)]
        if isinstance(lyrics, str)
        else [lyrics]
        if isinstance(lyrics, Song)
        else read(lyrics)
    )
    subjects = [
        (song_id, song.title or None, song_bag(song.lyrics or "", stemmed=is_bag(song))) for song in songs
    ]
    if not any(bag for _, _, bag in subjects):
        raise UsageError(f"{repr(songs[0].title) if songs[0].title else 'The text'} has no words to go by.")
    return subjects


def untagged(database: Database, field: str, where: Json) -> Iterator[Subject]:
    """Yield the songs that pass a filter and have lyrics but no labels."""
    query = {"bool": {"filter": [having("lyrics"), where], "must_not": [having(field)]}}
    for source in stored_songs(database, ["title", *BAG_PARTS], query):
        yield source["id"], source["title"], stored_bag(source)


def estimate(
    examples: Examples, subjects: Iterable[Subject], scheme: str, parameters: Parameters
) -> list[Estimate]:
    """Estimate each subject's labels."""
    estimator, waiting, estimates = Estimator(examples, parameters), iter(subjects), []
    while some := list(islice(waiting, _SONGS_AT_ONCE)):
        counts = count_matrix((bag for _, _, bag in some), examples.columns)
        for (song_id, title, _), row in zip(
            some, estimator.judge(counts, [scheme])[scheme].scores, strict=True
        ):
            best = np.argsort(-row, kind="stable")[: np.count_nonzero(row)]
            names = [examples.names[place] for place in best]
            estimates.append(Estimate(song_id, title, names, [round(float(s), 4) for s in row[best]]))
    return estimates


def save(database: Database, estimates: Iterable[Estimate]) -> None:
    """Store estimates beside the songs' own labels, in place of any earlier ones."""
    done = attach(database, ((one.id, {ESTIMATED_GENRES: one.genres}) for one in estimates if one.id))
    if done.failed:
        first = done.failed[0]
        raise Modulo7Error(
            f"Saved {done.songs:,} estimates, but {len(done.failed):,} failed, "
            f"such as {first.path}: {first.reason}"
        )
