import json
import random

import pytest

from modulo7 import read
from modulo7.errors import UsageError
from modulo7.matching.fragments import FragmentSearch
from modulo7.matching.lines import Lines
from modulo7.matching.pattern import Pattern
from modulo7.music.pitch import pitch_name
from modulo7.plugins.tunes import Reading
from modulo7.search import melody
from tests.tunes import abc_tune, random_book

JACQUES = {"Frère Jacques", "Bruder Jakob"}


@pytest.fixture(scope="module")
def songs(tunes_folder):
    return [song for path in sorted(tunes_folder.rglob("*.*")) for song in read(path)]


def perfect(results):
    return {hit.title for hit in results if hit.score == 1}


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("tune", "notation", "options", "titles"),
    [
        ("C4 D4 E4 C4 C4 D4 E4", None, {}, JACQUES),
        ("C4 D4 ? C4 ? D4 E4 C4 E4", None, {}, JACQUES),
        ("C4 D4 E4 C4 C4 D4 E4", None, {"at_start": True}, JACQUES),
        ("D4 E4 C4 C4 D4 E4 C4", None, {"at_start": True}, set()),
        ("G5 A5 B5 G5 G5 A5 B5", None, {"in_key": True}, {"Frère Jacques"}),
        ("C4 Bb3 Ab3 C4 C4 Bb3 Ab3", None, {"inverted": True}, JACQUES),
        ("*RURURDDRDRDRD", "parsons", {}, {"Twinkle, Twinkle"}),
        ("4c 4d 2e 8.g 16a 8g 8f 4e", "kern", {}, set()),
        ("4e 4f 2g 8.g 16a 8g 8f 4e", "kern", {}, {"Bruder Jakob"}),
        ("4c 4c 2c 8.c 16c 8c 8c 4c 4c 8.c 16c", "kern", {"rhythm_only": True}, {"Bruder Jakob"}),
    ],
)
def test_options_choose_what_matches(tunes, tune, notation, options, titles, exact):
    assert perfect(tunes.melody(tune, notation, exact=exact, **options)) == titles


@pytest.mark.parametrize(
    ("tune", "notation", "options", "cause"),
    [
        ("+2 +2 -4", "intervals", {"in_key": True}, "no key"),
        ("*UUD", "parsons", {"in_key": True}, "no key"),
        ("C4 D4 E4", None, {"rhythm_only": True}, "no rhythm"),
        ("4c 8d 8e", "kern", {"rhythm_only": True, "inverted": True}, "no pitches"),
        ("4c 8d", "kern", {"rhythm_only": True}, "three notes"),
        ("C4 D4 E4", None, {"limit": None}, "Only an exact"),
        ("C4 D4 E4", None, {"limit": -1, "exact": True}, "limit"),
    ],
)
def test_senseless_options_are_refused(tunes, tune, notation, options, cause):
    with pytest.raises(UsageError, match=cause):
        tunes.melody(tune, notation, **options)


def test_the_cluster_and_both_searches_agree_on_what_is_exact(tunes, songs, monkeypatch):
    chance = random.Random(2)
    for _ in range(60):
        line, size = chance.choice(chance.choice(songs).voices), chance.randint(3, 8)
        at_start, contour = chance.random() < 0.3, chance.random() < 0.25
        in_key = not contour and chance.random() < 0.3
        start = 0 if at_start else chance.randrange(len(line) - size + 1)
        notes = line.take(slice(start, start + size))
        pitches = [
            None if n == 1 and chance.random() < 0.3 else p for n, p in enumerate(notes.pitches.tolist())
        ]
        durations = tuple(notes.durations * 2) if chance.random() < 0.5 else None
        if durations and not in_key and chance.random() < 0.4:
            pitches = [None] * size
        pattern = Pattern(tuple(pitches), contour or chance.random() < 0.5, durations, contour=contour)
        monkeypatch.setattr(melody, "read_tune", lambda *_, pattern=pattern: Reading("test", pattern))
        search = FragmentSearch(pattern, at_start, in_key)
        expected = {song.title for song in songs if len(search.exactly(Lines.of(song)).scores)}
        assert expected
        for exact in (True, False):
            assert (
                perfect(tunes.melody("", limit=100, exact=exact, at_start=at_start, in_key=in_key))
                == expected
            )


@pytest.mark.parametrize(
    ("exact", "bars"), [(True, [(5, 6), (7, 8)]), (False, [(2, 4), (5, 6), (7, 8), (10, 12)])]
)
def test_every_occurrence_is_listed_in_order(tunes, exact, bars):
    tune = "G4 G4 F4 F4 E4 E4 D4"
    hit = tunes.melody(tune, exact=exact, every=True, where="title contains twinkle")[0]
    assert [match.bars for match in hit.matches] == bars
    assert hit.match in hit.matches
    assert " ".join(pitch_name(pitch) for _, pitch in hit.match.notes) == tune
    assert tunes.melody(tune, exact=exact)[0].matches == ()


def test_total_leaves_out_chance_likenesses(tunes):
    assert tunes.melody("C4 C4 G4 G4 A4 A4 G4 F4 F4 E4 E4 D4 D4 C4").total == 1


def test_no_limit_cuts_off_an_exact_occurrence(library, tmp_path, monkeypatch):
    monkeypatch.setattr(melody, "_CANDIDATES", 5)
    monkeypatch.setattr(melody, "_PAGE", 7)
    # Each decoy has every n-gram of the tune, and is far shorter than the piece that has the tune.
    decoys = "".join(abc_tune(f"Decoy {n}", "CEDFEGFA z ^c DFEGFAGB") for n in range(30))
    filler = "".join(random_book(20).splitlines()[5::7])
    (tmp_path / "book.abc").write_text(decoys + abc_tune("Long", f"{filler}CEDFEGFAGB{filler}"))
    library.index(tmp_path)
    assert perfect(library.melody("C4 E4 D4 F4 E4 G4 F4 A4 G4 B4", limit=1)) == {"Long"}
    few, whole = (library.melody("C4 E4 D4 F4", exact=True, limit=limit) for limit in (3, None))
    assert (len(few), few.total, few.exhaustive) == (3, 31, True)
    assert len({hit.id for hit in whole}) == 31
    assert list(few) == list(whole[:3])
    assert len(library.melody("C4 E4 D4 F4", exact=True, limit=20_000)) == 31


def test_the_command_shows_its_reading_and_tidy_matches(cli, tunes):
    flags = ["--exact", "--all", "--every", "--in-key", "--format", "json"]
    answer = json.loads(cli("melody", "G4 A4 B4 G4 G4", *flags, on=tunes).stdout)
    assert answer["reading"].endswith("G4 A4 B4 G4 G4; exactly; in this key")
    hit = next(hit for hit in answer["hits"] if hit["title"] == "Frère Jacques")
    assert hit["matches"] == [hit["match"]] == [{"voice": "1", "bars": [1, 2], "onsets": [0, 4]}]
