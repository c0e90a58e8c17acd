"""The shortcuts for large databases, forced on a small one."""

import pytest

from modulo7.search import melody, narrowing


@pytest.fixture
def as_if_large(monkeypatch):
    def pretend():
        for module in (narrowing, melody):
            monkeypatch.setattr(module, "FEW_SONGS", 0)
        monkeypatch.setattr(narrowing, "_SONGS_SCANNED", 2)
        monkeypatch.setattr(narrowing, "_MOST_POSTINGS", 20)

    return pretend


def test_only_the_rarest_grams_are_kept(tunes, as_if_large):
    as_if_large()
    walk = tunes.song(tunes.sql("select * where title = 'Walk 7'")[0].id)
    word = "".join(chr(ord("a") + step % 12) for step in walk.intervals.tolist())
    grams = [word[start : start + size] for size in (3, 6) for start in range(15)]
    kept = narrowing.rarest(tunes._database, {"intervals": grams})["intervals"]
    assert set(grams[15:]) <= set(kept) < set(grams)


def test_a_misremembered_tune_is_still_found(tunes, as_if_large):
    as_if_large()
    assert tunes.melody("C4 C4 G4 G4 A4 A4 G4 F4 F4 E4 F4 D4 D4 C4")[0].title == "Twinkle, Twinkle"


def test_cells_are_added_until_enough_songs_pass_the_filter(tunes, as_if_large):
    song = tunes.search("jacques")[0].id
    ask = [
        (by, where) for by in ("tonal_histogram", "pitch_duration_histogram") for where in (None, "key = F#m")
    ]
    whole = [[hit.id for hit in tunes.similar(song, by, where=where, limit=1)] for by, where in ask]
    as_if_large()
    assert [[hit.id for hit in tunes.similar(song, by, where=where, limit=1)] for by, where in ask] == whole


def test_a_song_lies_in_the_cell_nearest_to_its_vector(tunes):
    from modulo7.matching.cells import nearest_cells
    from modulo7.plugins.features.histograms import tonal_histogram

    song = tunes.search("jacques")[0].id
    cell = nearest_cells("tonal_histogram", tonal_histogram(tunes.song(song)), 1)[0]
    assert song in [hit["_id"] for hit in tunes._database.songs.scan({"query": {"term": {"cells": cell}}})]
