"""What the shortcuts lose against scanning every song, and how long such a scan takes."""

import time

import numpy as np

from benchmarks.kernel import parasail_scan
from modulo7 import Library
from modulo7.matching.fragments import FragmentSearch
from modulo7.matching.lines import Lines
from modulo7.matching.views import letters
from modulo7.plugins.registry import installed
from modulo7.plugins.tunes import read_tune
from modulo7.query_translator.vectors import nearest
from modulo7.schema import LINES, installed_schema
from modulo7.search.conditions import filter_of
from modulo7.search.documents import stored_lines
from modulo7.search.shortlist import without

SONGS_PER_PART = 20_000


def all_lines(library: Library) -> list[tuple[list[str], list[bytes]]]:
    """Fetch every song's lines, in parts."""
    body = {"stored_fields": "_none_", "docvalue_fields": [LINES]}
    found = [(hit["sort"][0], stored_lines(hit)) for hit in library._database.songs.scan(body, 10_000)]
    parts = (found[start : start + SONGS_PER_PART] for start in range(0, len(found), SONGS_PER_PART))
    return [tuple(map(list, zip(*part, strict=True))) for part in parts]


def against_scans(library: Library, tunes: list[tuple[str, str]], our_seconds: float) -> None:
    searches = [FragmentSearch(read_tune(tune).pattern) for _, tune in tunes]
    scored, peer_seconds = [[] for _ in tunes], 0.0
    for ids, stored in all_lines(library):
        lines = Lines.decode(stored)
        text = letters(lines.melodies.steps % 12)
        words = [
            text[a + 1 : b]
            for a, b in zip(lines.melodies.starts, lines.melodies.ends, strict=True)
            if b - a > 1
        ]
        started = time.perf_counter()
        parasail_scan(letters(np.array(searches[0].pattern.steps) % 12), words)
        peer_seconds += time.perf_counter() - started
        for search, best in zip(searches, scored, strict=True):
            found = search.best_per_song(lines, 10)
            best += zip(
                found.scores[:11], (ids[song] for song in lines.songs[found.lines_in(lines)]), strict=False
            )
    ranked = kept = 0
    for (source, tune), best in zip(tunes, scored, strict=True):
        own = next((score for score, song in best if song == source), None)
        # A source that ties with more than ten songs is in the top 10 only by luck.
        if own is not None and sum(score >= own for score, _ in best) <= 10:
            ranked, kept = ranked + 1, kept + (source in [hit.id for hit in library.melody(tune)])
    print(f"  parasail scan: {peer_seconds:.2f} s, {peer_seconds / our_seconds:.0f} times melody's median")
    print(f"  melody keeps {kept} of the {ranked} sources that a full scan puts in its top 10", flush=True)


def nearest_neighbours(library: Library, ids: list[str]) -> None:
    database = library._database
    for name in ("tonal_histogram", "tonal_duration_histogram", "pitch_duration_histogram"):
        shares = {None: [], "scale = minor": []}
        for where, found in shares.items():
            for song in ids:
                vectors = installed().measure(name).candidates(library.song(song))[0].vectors
                allowed = without([song], filter_of(database, where))
                query = nearest(installed_schema().find(name), vectors, 10, allowed, database.state().dialect)
                tenth = (
                    2
                    * database.songs.search({"query": query, "_source": False})["hits"]["hits"][-1]["_score"]
                    - 1
                )
                found.append(
                    np.mean([hit.score >= tenth - 1e-6 for hit in library.similar(song, name, where=where)])
                )
        print("  {} recall@10: {:.3f}, filtered {:.3f}".format(name, *map(np.mean, shares.values())))
