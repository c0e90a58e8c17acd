"""Search by a typed tune."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from modulo7.cluster.database import Database
from modulo7.cluster.songs import hits_of
from modulo7.errors import UsageError
from modulo7.matching.fragments import FragmentSearch
from modulo7.matching.lines import Lines
from modulo7.matching.pattern import Pattern
from modulo7.matching.views import required_grams
from modulo7.plugins.tunes import read_tune
from modulo7.query_translator.exact import holding, preferring
from modulo7.query_translator.melodic import sharing_grams
from modulo7.schema import LINES
from modulo7.search.documents import Ranked, as_located_hit, ranked_hits, stored_lines
from modulo7.search.narrowing import FEW_SONGS, for_fragment
from modulo7.search.results import Hit, Results
from modulo7.search.shortlist import checked_limit, enough_for, gather

Json = dict[str, Any]

_CANDIDATES, _MOST_CANDIDATES, _SONGS_PER_CANDIDATE = 300, 3_000, 550
_PAGE = 500
_FEWEST_RHYTHM_NOTES = 3


@dataclass(frozen=True)
class MelodyOptions:
    """How a tune is to be matched. `Library.melody` describes each option."""

    exact: bool = False
    at_start: bool = False
    in_key: bool = False
    inverted: bool = False
    rhythm_only: bool = False
    every: bool = False

    def applied_to(self, pattern: Pattern) -> Pattern:
        """Return the pattern to seek, or refuse options that mean nothing for it."""
        if self.rhythm_only:
            if pattern.durations is None:
                raise UsageError(
                    "The tune has no rhythm to search by. Give note lengths, as in the kern '4c 8d 8e 2f'."
                )
            pattern = Pattern((None,) * len(pattern.pitches), durations=pattern.durations)
        if not pattern.known:
            if self.in_key or self.inverted:
                raise UsageError("A rhythm alone has no pitches to invert or to keep in their key.")
            if len(pattern.pitches) < _FEWEST_RHYTHM_NOTES:
                raise UsageError("A rhythm needs at least three notes: the last one's length does not count.")
        if self.in_key and (pattern.contour or not pattern.keyed):
            raise UsageError("The tune names no key to search in. Type it as notes, or search in any key.")
        return pattern.inverted() if self.inverted else pattern

    def described(self, sought: Pattern) -> list[str]:
        """Say what the options made of a tune."""
        phrases = {
            f"inverted to {sought}": self.inverted,
            "rhythm alone": self.rhythm_only,
            "exactly": self.exact,
            "at the start": self.at_start,
            "in this key": self.in_key,
        }
        return [phrase for phrase, applies in phrases.items() if applies]


def _holding(search: FragmentSearch) -> Json:
    return holding(search.exact, required_grams(search.pattern, at_start=search.at_start))


def _exact_hits(search: FragmentSearch, found: Iterator[Json], every: bool) -> Iterator[Hit]:
    for hit in found:
        lines = Lines.decode([stored_lines(hit)])
        best, *others = search.exactly(lines).best_first(lines).passages(lines)
        yield as_located_hit(hit["_source"], Ranked(1.0, best, [best, *others] if every else []))


def _exactly(
    database: Database, search: FragmentSearch, where: Json, limit: int | None, every: bool
) -> Results:
    if limit is not None and limit < 0:
        raise UsageError(f"The limit must be 0 or more, not {limit}.")
    # The n-grams only order the songs: those that open with the tune, and short ones, come first.
    query = preferring(sharing_grams(search.grams(), {"bool": {"filter": [where, _holding(search)]}}))
    body = {
        "query": query,
        "sort": ["_score", "id"],
        "track_total_hits": True,
        "_source": True,
        "docvalue_fields": [LINES],
    }
    if limit is not None and limit <= _PAGE:
        pages = iter([database.songs.search(body | {"size": limit})])
    else:
        pages = database.songs.pages(body, _PAGE)
    first = next(pages)
    found = islice(chain.from_iterable(map(hits_of, chain([first], pages))), limit)
    return Results(list(_exact_hits(search, found, every)), first["hits"]["total"]["value"])


def _approximately(
    database: Database, search: FragmentSearch, where: Json, limit: int, every: bool
) -> Results:
    ranked = sharing_grams(for_fragment(database, search.grams()), where)
    needed = min(max(_CANDIDATES, database.size() // _SONGS_PER_CANDIDATE), _MOST_CANDIDATES)
    count, shortlist = enough_for(limit, needed), None
    if database.size() > FEW_SONGS:
        # Walking the songs that share no n-gram is needed only if too few share one.
        shortlist = gather(database, preferring(ranked, _holding(search), others=False), count)
    if shortlist is None or len(shortlist.ids) < min(count, _CANDIDATES):
        shortlist = gather(database, preferring(ranked, _holding(search)), count)
    lines = shortlist.lines
    found = search.best_per_song(lines, limit)
    songs: Sequence[int] = lines.songs[found.lines_in(lines)].tolist()
    ranking = {}
    for song, score, best in islice(
        zip(songs, found.scores.tolist(), found.passages(lines), strict=True), limit
    ):
        occurrences = []
        if every:
            own = lines.of_songs([song])
            occurrences = search.occurrences(own).passages(own)
        # Reading whole lines may turn up a better occurrence than the one that ranked the song.
        ranking[shortlist.ids[song]] = Ranked(score, occurrences[0] if every else best, occurrences)
    return Results(ranked_hits(database, ranking), len(songs), exhaustive=False)


def find_melody(
    database: Database,
    text: str,
    notation: str | None,
    where: Json,
    limit: int | None,
    options: MelodyOptions,
    dialect: str | None = None,
) -> Results:
    """Rank the songs that pass a filter by how well one of their lines holds a tune."""
    reading = read_tune(text, notation, dialect)
    search = FragmentSearch(options.applied_to(reading.pattern), options.at_start, options.in_key)
    if options.exact:
        results = _exactly(database, search, where, limit, options.every)
    elif limit is None:
        raise UsageError("Only an exact search can list all its hits. Ask for one, or give a limit.")
    else:
        results = _approximately(database, search, where, checked_limit(limit), options.every)
    return replace(results, reading="; ".join([str(reading), *options.described(search.pattern)]))
