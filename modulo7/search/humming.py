"""Search by a file: a hummed or whistled recording, or the opening of a score."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.matching.humming import best_per_song
from modulo7.matching.humming_query import Hum
from modulo7.music import Song
from modulo7.music.pitch import pitch_name
from modulo7.plugins.reading import name_first, read_file, readers_for
from modulo7.plugins.tunes import PREFERRED
from modulo7.query_translator.humming import like_hum
from modulo7.search.documents import Ranked, ranked_hits
from modulo7.search.hearing import hear
from modulo7.search.melody import MelodyOptions, find_melody
from modulo7.search.results import Results
from modulo7.search.shortlist import checked_limit, enough_for, gather

Json = dict[str, Any]

_CANDIDATES = 5_000
_OPENING_NOTES = 16
_RECORDINGS = ("mp3", "audio")


def find_hum(database: Database, hum: Hum, where: Json, limit: int, *, at_start: bool = False) -> Results:
    """Rank the songs that pass a filter by how well one of their lines holds a hummed tune."""
    count = enough_for(limit, _CANDIDATES)
    shortlist = gather(database, like_hum(hum, where), count)
    lines = shortlist.lines
    found = best_per_song(hum, lines, limit, at_start=at_start)
    songs = lines.songs[found.lines_in(lines)].tolist()
    ranked = islice(zip(songs, found.scores.tolist(), found.passages(lines), strict=True), limit)
    ranking = {shortlist.ids[song]: Ranked(score, best) for song, score, best in ranked}
    return Results(ranked_hits(database, ranking), len(songs), exhaustive=False)


def _by_recording(
    database: Database,
    path: Path,
    where: Json,
    limit: int | None,
    options: MelodyOptions,
    dialect: str | None,
) -> Results:
    typed_only = vars(options) | {"at_start": False, "all": limit is None, "dialect": dialect}
    if refused := [f"--{name.replace('_', '-')}" for name, given in typed_only.items() if given]:
        raise UsageError(
            f"A recording cannot be searched with {' or '.join(refused)}. Type the tune for that."
        )
    limit = checked_limit(limit or 0)
    hum, heard = hum_in(path)
    results = find_hum(database, hum, where, limit, at_start=options.at_start)
    return replace(results, reading=f"{heard}; at the start" if options.at_start else heard)


def hum_in(path: Path) -> tuple[Hum, str]:
    """Return a recording's hum, and words that say what was heard."""
    hum, caveats = hear(path)
    return hum, "; ".join([f"a recording: {hum}", *caveats])


def is_recording(path: Path) -> bool:
    """Tell by its name whether a file holds sound."""
    return any(reader.source in _RECORDINGS for reader in readers_for(path.name) if reader.part is None)


def opening_of(songs: Sequence[Song]) -> tuple[str, str]:
    """Return the opening notes of a file's first song, and words that say what they are.

    They are the highest voice's, among those with a fair share of the notes.
    """
    song = songs[0]
    melodies = [voice.melody for voice in song.voices]
    if (most := max(map(len, melodies), default=0)) < 2:
        raise UsageError(f"“{song.title}” has no tune to search by.")
    lead = max((line for line in melodies if 4 * len(line) > most), key=lambda line: line.pitches.mean())
    notes = " ".join(map(pitch_name, lead.pitches[:_OPENING_NOTES].tolist()))
    return notes, f"the opening of voice {lead.name} of {name_first(songs)}"


def find_by_file(
    database: Database,
    path: Path,
    notation: str | None,
    where: Json,
    limit: int | None,
    options: MelodyOptions,
    dialect: str | None = None,
) -> Results:
    """Search by a recording, or by the opening of a file's first song as if that had been typed."""
    if notation:
        raise UsageError("--notation is for typed tunes. A file is read by its kind.")
    if is_recording(path):
        return _by_recording(database, path.expanduser(), where, limit, options, dialect)
    notes, opening = opening_of(read_file(path, dialect)[0])
    results = find_melody(database, notes, PREFERRED, where, limit, options)
    return replace(results, reading=f"{opening}; {results.reading}")
