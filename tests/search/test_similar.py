import numpy as np
import pytest

from modulo7 import read
from modulo7.errors import UsageError
from modulo7.plugins.features.histograms import FEATURES


def test_an_id_finds_its_variant_and_not_itself(tunes):
    song_id = tunes.search("jacques")[0].id
    hits = tunes.similar(song_id)
    assert hits[0].title == "Bruder Jakob"
    assert song_id not in [hit.id for hit in hits]


def test_a_file_finds_its_stored_song(tunes, tunes_folder):
    hit = tunes.similar(tunes_folder / "Ode to Joy.MID")[0]
    assert (hit.title, hit.score) == ("Ode to Joy", 1)


@pytest.mark.parametrize("where", [None, "scale = major"])
@pytest.mark.parametrize("feature", FEATURES, ids=lambda feature: feature.name)
def test_nearest_neighbours_are_numpys(tunes, tunes_folder, feature, where):
    songs = [song for path in sorted(tunes_folder.rglob("*.*")) for song in read(path)]
    allowed = [song for song in songs if where is None or song.key.mode == "major"]
    vectors = np.array([feature.compute(song) for song in allowed])
    for song in songs[::15]:
        query = np.array(feature.compute(song))
        turns = [np.roll(query, turn) for turn in range(12 if "pitch" in feature.name else 1)]
        cosines = (
            (vectors @ np.transpose(turns)).max(axis=1)
            / np.linalg.norm(vectors, axis=1)
            / np.linalg.norm(query)
        )
        scores = [hit.score for hit in tunes.similar(song, feature.name, where=where)]
        assert scores == pytest.approx(sorted(cosines, reverse=True)[:10])


@pytest.mark.parametrize(
    ("song", "by", "cause"), [("abc123", None, "no song with the id"), ("x", "tonal", "no measure")]
)
def test_wrong_calls(tunes, song, by, cause):
    with pytest.raises(UsageError, match=cause):
        tunes.similar(song, by)
