"""What each kind of plugin promises."""

import random
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pytest

from modulo7.music import Key
from modulo7.music.packing import pack, unpack
from modulo7.plugins import (
    Feature,
    Lines,
    Measure,
    Notation,
    Pattern,
    QueryError,
    Reader,
    ReadError,
    Song,
)
from modulo7.plugins.contracts import Proposal
from modulo7.testing.songs import all_songs, full_songs

_TOLERANCE = 1e-6
_KINDS: dict[str, tuple[type, ...]] = {"number": (int, float), "integer": (int,), "boolean": (bool,)}


def takes(reader: Reader, path: Path) -> bool:
    """Tell whether a reader claims a file."""
    return path.name.lower().endswith(reader.suffixes) and (reader.claims is None or reader.claims(path))


def _refuses(reader: Reader, content: bytes) -> None:
    for suffix in reader.suffixes:
        with TemporaryDirectory() as folder, suppress(ReadError):
            path = Path(folder, f"bad{suffix}")
            path.write_bytes(content)
            if takes(reader, path):
                songs = [entry for entry in reader.read(path) if not isinstance(entry, ReadError)]
                assert not songs, f"a bad {suffix} file gave a song, not a ReadError"


def refuses_an_empty_file(reader: Reader) -> None:
    """An empty file gives no song, and no error but `ReadError`."""
    _refuses(reader, b"")


def refuses_random_bytes(reader: Reader) -> None:
    """Nor does noise."""
    _refuses(reader, random.Random(7).randbytes(2_000))


def reads(reader: Reader | None, sample: Path) -> None:
    """A good file gives songs that can be stored, and the same ones each time."""
    assert reader, f"no reader claims {sample}"
    entries = list(reader.read(sample))
    assert entries, "it gave no songs"
    for song, again in zip(entries, reader.read(sample), strict=True):
        assert isinstance(song, Song) and isinstance(again, Song), song  # noqa: PT018
        assert song.voices or song.lyrics, "a song has neither notes nor words"
        assert pack(unpack(pack(song))) == pack(again), "a second reading differs"


def _value(feature: Feature, song: Song) -> Any:
    value = feature.compute(song)
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def gives_its_type_or_none(feature: Feature) -> None:
    """Even for a song without notes, the value is None, or finite and of the declared type."""
    for song in all_songs():
        if (value := _value(feature, song)) is None:
            continue
        problem = f"{value!r} for {song}"
        if feature.type == "vector":
            assert np.shape(value) == (feature.dimensions,), problem
        else:
            assert isinstance(value, _KINDS.get(feature.type, str)), problem
            assert isinstance(value, bool) == (feature.type == "boolean"), problem
        assert isinstance(value, str) or np.isfinite(value).all(), problem
        assert not feature.values or value in feature.values, problem
        assert feature.type != "key" or str(Key.parse(value)) == value, problem


def depends_on_the_stored_song_alone(feature: Feature) -> None:
    """Indexing and reindexing give the same value."""
    for song in all_songs():
        assert _value(feature, song) == _value(feature, unpack(pack(song))), song


def is_described(plugin: Feature | Measure) -> None:
    """`modulo7 fields` has something to show."""
    assert plugin.description.strip()


def stays_between_0_and_1(measure: Measure) -> None:
    """Any two songs have a score, even without notes."""
    songs = all_songs()
    for one in songs:
        for other in songs:
            assert 0 <= measure.score(one, other) <= 1, (one, other)


def gives_1_for_the_same_song(measure: Measure) -> None:
    """Nothing is more like a song than itself."""
    for song, same in zip(full_songs(), full_songs(), strict=True):
        assert measure.score(song, same) == pytest.approx(1, abs=_TOLERANCE), song


def ignores_transposition(measure: Measure) -> None:
    """A song in another key is the same song."""
    for song in full_songs():
        for semitones in (-5, 1, 12):
            score = measure.score(song, song.transposed(semitones))
            assert score == pytest.approx(1, abs=_TOLERANCE), (song, semitones)


def scores_lines_as_it_scores_songs(measure: Measure) -> None:
    """The fast path changes no score."""
    if measure.score_lines:
        others = all_songs()
        for song in full_songs():
            expected = [measure.score(song, other) for other in others]
            assert list(measure.score_lines(song, Lines.of(*others))) == pytest.approx(
                expected, abs=_TOLERANCE
            ), song


def proposes_candidates(measure: Measure) -> None:
    """A full song has proposals, and no song makes proposing fail."""
    for song in all_songs():
        assert all(isinstance(proposal, Proposal) for proposal in measure.candidates(song)), song
    assert all(measure.candidates(song) for song in full_songs())


def parses_its_example(notation: Notation) -> None:
    """The example gives a pattern."""
    assert isinstance(notation.parse(notation.example), Pattern)


def refuses_other_text(notation: Notation) -> None:
    """What is not a tune gives a `QueryError`."""
    for text in ("", "  ", "what?! §§ {", "\x00☃", f"{notation.example} ☃"):
        with pytest.raises(QueryError):
            notation.parse(text)


BY_KIND: dict[type, list[Callable[[Any], None]]] = {
    Reader: [refuses_an_empty_file, refuses_random_bytes],
    Feature: [is_described, gives_its_type_or_none, depends_on_the_stored_song_alone],
    Measure: [
        is_described,
        stays_between_0_and_1,
        gives_1_for_the_same_song,
        ignores_transposition,
        scores_lines_as_it_scores_songs,
        proposes_candidates,
    ],
    Notation: [parses_its_example, refuses_other_text],
}
