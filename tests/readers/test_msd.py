import json
import sqlite3
from contextlib import closing

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import ReadError
from modulo7.plugins.reading import choose_reader, read_file

ONE, TWO, THREE = (f"TRAAAAA128F42000{number:02}" for number in range(3))


def write_bags(path, *rows):
    path.write_text("\n".join(["# A comment", "%love,babi,sea", *rows]))
    return path


def write_tags(path, track):
    tags = [["slow, sad", "40"], ["soul", "100"]]
    path.write_text(json.dumps({"artist": "Fans", "title": "By fans", "track_id": track, "tags": tags}))
    return path


def table(count, **columns):
    return np.rec.fromarrays([np.broadcast_to(c, count) for c in columns.values()], names=[*columns])


def write_analysis(path, *tracks):
    """Each track is C major for two beats and then an A, in three-four and A minor."""
    count = len(tracks)
    arrays = {
        "segments_pitches": [np.isin(np.arange(12), notes) * 1.0 for notes in ([0, 4, 7], [9])],
        "segments_start": [0, 1.0],
        "beats_start": [0, 0.5, 1],
        "bars_start": [0.5],
    }
    starts = {f"idx_{name}": np.arange(count) * len(values) for name, values in arrays.items()}
    facts = {"key": 9, "mode": 0, "tempo": 120.0, "time_signature": 3, "duration": 2.0}
    with h5py.File(path, "w") as file:
        for name in ("analysis", "metadata", "musicbrainz"):
            file.create_group(name)
        file["analysis/songs"] = table(count, track_id=np.array(tracks, "S"), **facts, **starts)
        file["metadata/songs"] = table(count, title=b"Heard", artist_name="Zoë".encode(), release=b"")
        file["musicbrainz/songs"] = table(count, year=1969)
        for name, values in arrays.items():
            file[f"analysis/{name}"] = values * count
    return path


@given(st.dictionaries(st.integers(1, 3), st.integers(1, 40), min_size=1))
def test_words_are_repeated_by_count(tmp_path_factory, counts):
    row = ",".join([ONE, "7", *(f"{place}:{count}" for place, count in counts.items())])
    (song,), _ = read_file(write_bags(tmp_path_factory.mktemp("bags") / "a.txt", row))
    words = [song.lyrics.split().count(word) for word in ("love", "babi", "sea")]
    assert words == [counts.get(place, 0) for place in (1, 2, 3)]
    assert song.metadata == {"track_id": ONE, "lyrics_form": "bag of words"}


@pytest.mark.parametrize("cell", ["0:1", "4:1", "1:x", "1", "1:-1", "1:99999999999"])
def test_a_bad_row_costs_only_itself(tmp_path, cell):
    songs, (error,) = read_file(write_bags(tmp_path / "a.txt", f"{ONE},7,{cell}", f"{TWO},8,3:2"))
    assert [song.lyrics for song in songs] == ["sea sea"]
    assert "line 3" in str(error)


@pytest.mark.parametrize("separator", ["\t", ";", ", "])
def test_bags_with_other_separators(tmp_path, separator):
    path = write_bags(tmp_path / "a.txt", f"{ONE},7,1:1,3:2")
    path.write_text(path.read_text().replace(",", separator), encoding="utf-16")
    assert read_file(path)[0][0].lyrics == "love sea sea"


def test_sqlite_bags(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.execute("create table lyrics (track_id, mxm_tid, word, count, is_test)")
        rows = [(ONE, "love", 2), (TWO, "sea", 1), (ONE, "babi", 1)]
        database.executemany("insert into lyrics values (?, 7, ?, ?, 0)", rows)
    assert [song.lyrics for song in read_file(tmp_path / "a.db")[0]] == ["love love babi", "sea"]


def test_tags_keep_their_weights(tmp_path):
    (song,), _ = read_file(write_tags(tmp_path / "a.json", ONE))
    assert (song.metadata["tags"], song.metadata["tag_weights"]) == ("soul; slow sad", "100; 40")


@pytest.mark.parametrize("name", ["a.json", "a.cls", "a.db", "a.h5"])
def test_other_files_are_not_claimed(tmp_path, name):
    (tmp_path / name).write_text('{"tags": []}')
    assert choose_reader(tmp_path / name) is None


def test_an_aggregate_file(tmp_path):
    songs, _ = read_file(write_analysis(tmp_path / "a.h5", ONE, TWO))
    assert [song.metadata["track_id"] for song in songs] == [ONE, TWO]
    for song in songs:
        assert (song.notes.pitches.tolist(), song.notes.durations.tolist()) == ([60, 64, 67, 69], [2] * 4)
        assert (str(song.key), song.time_signature, song.tempos[0].bpm) == ("A minor", "3/4", 120)
        assert (song.bars.onsets.tolist(), song.bars.numbers.tolist()) == ([0, 1], [0, 1])
        assert (song.source, song.confidence, song.metadata["artist"]) == ("mp3", 1, "Zoë")


def test_a_cut_file_is_refused(tmp_path):
    path = write_analysis(tmp_path / "a.h5", ONE)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(ReadError, match="damaged"):
        read_file(path)


def test_real_tracks_have_notes_and_chords(shared):
    (song,), _ = read_file(shared / "data/msd/TRAAABD128F429CF47.h5")
    assert (song.title, song.metadata["year"]) == ("Soul Deep", "1969")
    assert {*np.unique(song.notes.onsets, return_counts=True)[1]} == {1, 3, 4}
