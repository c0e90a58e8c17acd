"""Judging a measure of similarity by the tags that its hits share with the query (thesis 6.2.1)."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from modulo7.cluster.connection import Json
from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.indexer.attach import stored_songs
from modulo7.lyrics.labels import check_folds, having
from modulo7.plugins.contracts import Measure
from modulo7.progress import bar
from modulo7.search.documents import stored_song
from modulo7.search.shortlist import checked_limit, without
from modulo7.search.similar import rank_similar

# Below OpenSearch's limit on the terms in one clause.
_IDS_PER_CLAUSE = 50_000


@dataclass(frozen=True)
class HitRate:
    """Means over the queries. A song is relevant to another if they share a tag.

    Attributes:
        measure: Its name.
        precision: The share of the hits that are relevant, or 0 if there are none.
        recall: The share of the relevant songs that are among the hits.
        hit_rate: How many tags a hit shares with the query (equation 6.1).
        chance: The precision of songs picked at random.
        queries: How many songs were searched for.
        skipped: How many more were drawn, but had nothing relevant to find or too little to compare.
        songs: How many are tagged.
    """

    measure: str
    precision: float
    recall: float
    hit_rate: float
    chance: float
    queries: int
    skipped: int
    songs: int


def _outside(ids: list[str], where: Json) -> Json:
    for start in range(0, len(ids), _IDS_PER_CLAUSE):
        where = without(ids[start : start + _IDS_PER_CLAUSE], where)
    return where


def hit_rate(
    database: Database,
    measure: Measure,
    field: str,
    where: Json,
    limit: int,
    folds: int,
    queries: int,
    seed: int,
) -> HitRate:
    """Search for some of each fold's songs among the tagged songs of the other folds."""
    if min(checked_limit(limit), queries) < 1:
        raise UsageError("The limit and the number of queries must be 1 or more.")
    tagged = {"bool": {"filter": [having(field), where]}}
    tags = {one["id"]: set(map(str.casefold, one[field])) for one in stored_songs(database, [field], tagged)}
    if not tags:
        raise UsageError(
            f"Found no song with {field} in '{database.name}'. Choose the other of genres and tags with "
            f"--field, or attach a catalogue with a '{field}' column: `modulo7 index --metadata FILE`."
        )
    check_folds(folds, len(tags), seed)
    ids = [str(song_id) for song_id in np.random.default_rng(seed).permutation(sorted(tags))]
    having_tag = defaultdict(list)
    for place, song_id in enumerate(ids):
        for tag in tags[song_id]:
            having_tag[tag].append(place)
    rows, drawn = [], ids[:queries]
    with bar(f"Searching by {measure.name}", len(drawn), "song") as progress:
        for place, song_id in enumerate(drawn):
            progress.update()
            fold = slice(place % folds, None, folds)
            relevant = np.zeros(len(ids), bool)
            for tag in tags[song_id]:
                relevant[having_tag[tag]] = True
            relevant[fold] = False
            if not relevant.any() or not measure.candidates(song := stored_song(database, song_id)):
                continue
            ranking = rank_similar(database, song, measure, _outside(ids[fold], tagged), limit, song_id)
            common = [len(tags[song_id] & tags.get(hit, set())) for hit in list(ranking)[:limit]] or [0]
            found, wanted = np.count_nonzero(common), relevant.sum()
            rows.append(
                (found / len(common), found / wanted, np.mean(common), wanted / (len(ids) - len(ids[fold])))
            )
    if not rows:
        raise UsageError(
            f"None of the {len(drawn):,} songs drawn both shares its {field} with another "
            f"and has enough in it to be compared by {measure.name}."
        )
    precision, recall, rate, chance = np.mean(rows, axis=0).tolist()
    return HitRate(measure.name, precision, recall, rate, chance, len(rows), len(drawn) - len(rows), len(ids))
