"""The answers of `raga similar`, `identify` and `check`."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from modulo7.errors import UsageError
from modulo7.limits import MAX_QUERY_CHARACTERS
from modulo7.music import Song
from modulo7.music.pitch import pitch_name
from modulo7.music.raga import Phrase, sargam
from modulo7.plugins.notations.sargam import read_sargam
from modulo7.plugins.notations.sargam.reading import opening
from modulo7.plugins.reading import name_first, read_file
from modulo7.ragas.checking import Finding, allowed_swaras, find_foreign
from modulo7.ragas.compositions import as_composition, lines_of
from modulo7.ragas.contrasts import contrast
from modulo7.ragas.identification import Recogniser, chances
from modulo7.ragas.repertoire import Composition, Repertoire
from modulo7.ragas.tonic import Tune, find_sa, melody_of, named_sa, tune_of
from modulo7.ragas.usage import Floats, sources
from modulo7.search.results import Hit, Results
from modulo7.search.shortlist import checked_limit

Music = str | os.PathLike[str] | Song

_SONG_ID = re.compile(r"[0-9a-f]{20}")
# Another Sa is mentioned if it is at least this likely.
_DOUBT = 0.1


@dataclass(frozen=True)
class Given:
    """The music that a query is about.

    Attributes:
        label: What it is, for the reading.
        composition: Its swaras, if it is written in them.
        song: The song, unless it was typed.
    """

    label: str
    composition: Composition | None
    song: Song | None = None


@dataclass(frozen=True)
class Report:
    """A composition checked against a raga.

    Attributes:
        title: The composition's title. Typed sargam has none.
        raga: The raga's name.
        reading: How the input was understood.
        notes: How many notes were checked.
        findings: What is foreign, in order.
    """

    title: str
    raga: str
    reading: str
    notes: int
    findings: tuple[Finding, ...]


def given(music: Music, dialect: str | None, stored: Callable[[str], Song]) -> Given:
    """Read typed sargam, a stored song's id, the first song of a file, or a `Song`."""
    if isinstance(music, str):
        if len(music) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"The sargam is over {MAX_QUERY_CHARACTERS:,} characters. Put it in a file.")
        if not _SONG_ID.fullmatch(music):
            typed = read_sargam(music, dialect)
            return Given(f"{typed.dialect} sargam", Composition("", typed.lines))
        music = stored(music)
    songs = [music] if isinstance(music, Song) else read_file(music, dialect)[0]
    song = songs[0]
    if not song.voices:
        raise UsageError(f"“{song.title}” has no notes.")
    return Given(name_first(songs), as_composition(song) if song.source == "bandish" else None, song)


def _sa(tune: Tune, sa: str | int | None, recognise: Recogniser) -> tuple[int, str]:
    """Return the pitch of Sa, and words that say where it came from."""
    if sa is not None:
        pitch = named_sa(sa, tune)
        return pitch, f"with Sa on {pitch_name(pitch)}"
    (pitch, _), *others = find_sa(tune, recognise)
    doubts = " or ".join(pitch_name(other) for other, chance in others if chance >= _DOUBT)
    return pitch, f"with Sa found on {pitch_name(pitch)}" + (doubts and f" (it may be {doubts}: see --sa)")


def _written(music: Given, sa: str | int | None) -> Composition:
    if sa is not None:
        raise UsageError("Sargam already says where Sa is. --sa is for MIDI and staff notation.")
    assert music.composition
    return music.composition


def _ranked(
    repertoires: Sequence[Repertoire], scores: Floats, limit: int, say: Callable[[Repertoire], dict[str, Any]]
) -> list[Hit]:
    best = np.argsort(-scores, kind="stable")[: checked_limit(limit)]
    found = ((repertoires[place], float(scores[place])) for place in best)
    return [Hit(one.raga.name, one.raga.name, "", score, say(one)) for one, score in found]


def similar(to: Repertoire, among: Sequence[Repertoire], scores: Floats, by: str, limit: int) -> Results:
    """Rank the other ragas by their scores, and contrast each with this one."""
    places = [place for place, one in enumerate(among) if one.raga.name != to.raga.name]
    hits = _ranked([among[place] for place in places], scores[places], limit, lambda one: contrast(to, one))
    return Results(hits, len(places), reading=f"{to.raga.name}, compared by {by}")


def identify(music: Given, repertoires: Sequence[Repertoire], sa: str | int | None, limit: int) -> Results:
    """Rank the ragas by the chance that the music is in each."""
    recognise, label = Recogniser(repertoires), music.label
    if music.song and not music.composition:
        tune = tune_of(music.song)
        pitch, how = _sa(tune, sa, recognise)
        swaras, lengths, label = tune.swaras(pitch), tune.lengths, f"{label}, {how}"
    else:
        swaras, lengths = _written(music, sa).swaras, None
    sung = sorted({swara % 12 for swara in swaras})

    def say(one: Repertoire) -> dict[str, Any]:
        allowed = allowed_swaras(one)
        foreign = sargam(swara for swara in sung if not allowed[swara])
        return {"thaat": one.raga.thaat, "foreign": foreign or None, "compositions": len(one.compositions)}

    hits = _ranked(repertoires, chances(recognise(swaras, lengths)), limit, say)
    return Results(hits, len(repertoires), reading=f"{label}: {opening(swaras)}")


def _with_bars(findings: Sequence[Finding], lines: Sequence[Phrase], song: Song) -> Sequence[Finding]:
    if not song.bars:
        return findings
    bars = song.bars.numbers[song.bars.index_at(song.voices[0].onsets)]
    starts = [0, *accumulate(map(len, lines))]
    return [replace(one, bar=int(bars[starts[one.line - 1] + one.note - 1])) for one in findings]


def check(music: Given, repertoire: Repertoire, sa: str | int | None) -> Report:
    """Check music against a raga. A stored copy of it is not allowed to vouch for it."""
    own = as_composition(music.song).swaras if music.song else _written(music, sa).swaras
    others = replace(repertoire, compositions=tuple(c for c in repertoire.compositions if c.swaras != own))
    name, label = repertoire.raga.name, music.label
    if not sources(others):
        raise UsageError(
            f"{name} is known only from this composition, so there is nothing to check it against."
        )
    if music.song and not music.composition:
        pitch, how = _sa(tune_of(music.song), sa, Recogniser([others]))
        solo = replace(music.song, voices=(melody_of(music.song),))
        lines, label = lines_of(solo, pitch), f"{label}, {how}"
        findings = _with_bars(find_foreign(lines, others), lines, solo)
    else:
        lines = _written(music, sa).lines
        findings = find_foreign(lines, others)
    swaras = Composition("", lines).swaras
    title = music.song.title if music.song else ""
    return Report(title, name, f"{label}: {opening(swaras)}", len(swaras), tuple(findings))
