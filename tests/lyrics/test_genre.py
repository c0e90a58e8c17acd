import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import UsageError
from modulo7.lyrics.bags import bag_of, count_matrix, song_bag
from modulo7.lyrics.genre import estimate
from modulo7.lyrics.genre_evaluation import cross_validate
from modulo7.lyrics.genre_examples import gather, stratified_folds
from modulo7.lyrics.genre_schemes import SCHEMES, Parameters
from tests.conftest import scratch_library

WORDS = {
    "Country": "truck whiskey boots highway porch dusty",
    "Gospel": "praise glory heaven saviour grace holy",
}
TUNES = {"Country": "CDEF GABc|cBAG FEDC|", "Gospel": "CGCG EcEc|DADA FdFd|"}


def verse(genre, number):
    words = WORDS[genre].split()
    return " ".join(["the", *words[: number % 6], *words[number % 6 + 1 :]])


def examples_of(*songs, top=10):
    return gather(((f"{i:04}", bag_of(text), labels) for i, (text, labels) in enumerate(songs)), top)


@pytest.fixture(scope="module")
def labelled(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("genres")
    rows = ["file,genres"]
    for genre in WORDS:
        for n in range(7):
            abc = f"X:1\nT:{genre} {n}\nL:1/8\nK:C\n{TUNES[genre] * (n + 2)}\nW:{verse(genre, n)}\n"
            (folder / f"{genre}{n}.abc").write_text(abc)
            rows += [f"{genre}{n}.abc,{genre}"] * (n < 6)
    catalogue = tmp_path_factory.mktemp("catalogue") / "genres.csv"
    catalogue.write_text("\n".join(rows))
    with scratch_library(url) as library:
        assert not library.index(folder, metadata=catalogue).failed
        yield library


def test_lyrics_become_a_musixmatch_bag():
    assert bag_of("[Chorus]\nI’m CRYING, baby's can't!") == Counter(["i", "am", "cri", "babi", "ca", "not"])
    assert song_bag("becaus becaus", stemmed=True) == {"becaus": 2}


@given(st.text())
def test_a_row_holds_all_of_a_bag(text):
    assert count_matrix([bag_of(text)], {}, grow=True).data.sum() == bag_of(text).total()


@given(st.lists(st.integers(0, 4), min_size=1), st.integers(2, 10), st.integers(0, 99))
def test_folds_share_out_each_label_evenly(labels, folds, seed):
    labels = np.array(labels)
    dealt = stratified_folds(labels, folds, seed)
    assert all(np.ptp(np.bincount(dealt[labels == label], minlength=folds)) <= 1 for label in labels)


@pytest.mark.parametrize(
    ("scheme", "parameters", "expected"),
    [
        ("naive", Parameters(epsilon=1), ["Folk"]),
        ("naive", Parameters(epsilon=0.1), ["Folk", "Rock", "Pop"]),
        ("weighted", Parameters(k=1), ["Folk"]),
        ("weighted", Parameters(k=2), ["Folk", "Rock", "Pop"]),
        ("max-frequency", Parameters(epsilon=0.1, k=1), ["Rock"]),
    ],
)
def test_the_thesis_schemes(scheme, parameters, expected):
    examples = examples_of(
        ("sea ship", ["Folk"]),
        ("sea ship rum", ["Rock", "Pop"]),
        ("sea car", ["rock"]),
        ("moon", ["Pop"]),
        ("sun", ["Rock"]),
    )
    assert estimate(examples, [(None, None, bag_of("sea ships"))], scheme, parameters)[0].genres == expected


@pytest.mark.parametrize("scheme", SCHEMES)
def test_unknown_words_get_no_genre(scheme):
    examples = examples_of(("sea", ["Folk"]), ("car", ["Rock"]))
    assert estimate(examples, [(None, None, bag_of("zebra"))], scheme, Parameters())[0].genres == []


def test_cross_validation_learns_nothing_from_random_labels():
    random = np.random.default_rng(0)
    songs = [(" ".join(f"w{w}" for w in random.integers(2000, size=30)), ["AB"[i % 2]]) for i in range(500)]
    found = cross_validate(examples_of(*songs, ("w1", ["Rare"])), SCHEMES, Parameters(0.01), 3, 0)
    assert all(0.4 < score.accuracy < 0.6 for score in found.schemes)


def test_saved_estimates_leave_the_users_genres_alone(labelled):
    estimates = labelled.lyrics.genre(save=True)
    assert {one.title: one.genres for one in estimates} == {"Country 6": ["Country"], "Gospel 6": ["Gospel"]}
    (hit,) = labelled.sql("select * where estimated_genres = 'Gospel'")
    assert (hit.title, hit.fields.get("genres")) == ("Gospel 6", None)
    tagged = labelled.search("genres:Country")[0].id
    labelled.lyrics.genre(tagged, save=True)
    (hit,) = labelled.search(f"id:{tagged}")
    assert hit.fields["genres"] == hit.fields["estimated_genres"] == ["Country"]


def test_hit_rate_never_finds_songs_of_the_same_fold(labelled):
    found = labelled.lyrics.hit_rate(field="genres", limit=2, folds=12)
    assert (found.precision, found.recall, found.chance) == pytest.approx((1, 2 / 5, 5 / 11))
    assert labelled.lyrics.hit_rate(field="genres", limit=12, folds=2).recall == 1


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        ("genre", {"text": "?!"}, "no words"),
        ("genre", {"text": "sea", "save": True}, "stored song"),
        ("genre", {"by": "wieghted"}, "Did you mean 'weighted'"),
        ("genre", {"field": "tags"}, "two different tags"),
        ("evaluate", {"folds": 13}, "from 2 to the 12"),
        ("evaluate", {"epsilon": 2}, "Epsilon"),
        ("evaluate", {"output": "curves.doc"}, ".png or .svg"),
        ("hit_rate", {}, "no song with tags"),
    ],
)
def test_mistakes_are_named(labelled, call, arguments, message):
    with pytest.raises(UsageError, match=message):
        getattr(labelled.lyrics, call)(**arguments)


def test_the_command_evaluates_and_draws(labelled, cli, tmp_path):
    done = cli("lyrics", "evaluate", "--folds", 3, "-o", tmp_path / "c.svg", "--format", "json", on=labelled)
    accuracy = {row["scheme"]: row["accuracy"] for row in json.loads(done.stdout)["schemes"]}
    assert accuracy == dict.fromkeys(SCHEMES, 1) | {"majority": 0.5}
    assert "Precision-recall" in (tmp_path / "c.svg").read_text()
