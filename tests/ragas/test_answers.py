import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modulo7 import Song, read
from modulo7.errors import UsageError
from modulo7.music.raga import Raga
from modulo7.music.song import Bars
from modulo7.music.voice import Voice
from modulo7.plugins.notations.sargam import read_sargam
from modulo7.ragas.checking import find_foreign
from modulo7.ragas.compositions import as_composition, gathered
from modulo7.ragas.identification import Recogniser
from modulo7.ragas.measuring import measure_check, measure_identification
from modulo7.ragas.paper import clusterings
from modulo7.ragas.repertoire import Composition, Repertoire
from modulo7.ragas.similarity import similarities

CATALOGUE = gathered([])
BHAIRAV = "S r G m P G m d d P G m r r S 'N S G m d N S' r' S' N d P m G m r S"
tunes = st.lists(st.integers(-12, 23), min_size=1, max_size=40).map(tuple)


def played(text, sa, **columns):
    return Voice.of("1", np.add(read_sargam(text).swaras, sa), **columns)


@pytest.fixture(scope="module")
def real(shared):
    tested, phrases = (
        [(song.metadata["raga"], as_composition(song)) for song in read(shared / "data/ragas" / name)]
        for name in ("compositions.csv", "phrases.csv")
    )
    return gathered(tested + phrases), [piece for _, piece in tested]


@pytest.mark.parametrize("with_compositions", [False, True])
def test_the_default_similarity_agrees_with_musicians(with_compositions, request):
    known = request.getfixturevalue("real")[0] if with_compositions else CATALOGUE
    place = {one.raga.name: number for number, one in enumerate(known)}
    matrix = similarities(known)
    chosen = [place[name] for name in clusterings.RAGAS]
    assert clusterings.agreement(matrix[np.ix_(chosen, chosen)]).v_measure >= 0.9
    for raga, neighbour in [("Yaman", "Yaman Kalyan"), ("Marwa", "Puriya")]:
        assert place[neighbour] in np.argsort(-matrix[place[raga]])[1:4]
    for one, other in [("Bhoopali", "Deshkar"), ("Marwa", "Puriya"), ("Marwa", "Sohni"), ("Puriya", "Sohni")]:
        assert matrix[place[one], place[other]] < 0.95


def test_similarity_is_symmetric_and_ignores_labels():
    matrix = similarities(CATALOGUE)
    bare = [Repertoire(replace(one.raga, thaat=None, jati=None, prahar=())) for one in CATALOGUE]
    assert np.allclose(matrix, matrix.T)
    assert np.allclose(matrix.diagonal(), 1)
    assert np.array_equal(matrix, similarities(bare))


def test_real_compositions_are_identified_and_checked(real):
    found = measure_identification(Recogniser, *real).eligible
    assert found.whole >= 0.97
    assert found.excerpt >= 0.85
    rates = measure_check(*real)
    assert rates.caught >= 0.9
    assert rates.false_notes < 0.01


def test_a_held_out_composition_is_not_learned():
    random = np.random.default_rng(0)
    pieces = [Composition("", (tuple(random.integers(0, 12, 200).tolist()),)) for _ in range(30)]
    known = [Repertoire(Raga(str(at)), tuple(pieces[at : at + 3])) for at in range(0, 30, 3)]
    assert measure_identification(Recogniser, known, pieces).eligible.whole < 0.4


@settings(derandomize=True, max_examples=40, deadline=None)
@given(tunes)
def test_any_tune_can_be_scored_and_checked(tune):
    recognise = Recogniser(CATALOGUE[:5])
    assert np.isfinite(recognise(tune)).all()
    assert np.allclose(recognise(tune), recognise(tuple(swara + 12 for swara in tune)))
    for finding in find_foreign((tune,), CATALOGUE[0]):
        assert read_sargam(finding.swaras).swaras == tune[finding.note - 1 :][: finding.length]


def test_similar_says_what_is_shared_and_what_differs(library):
    (hit,) = library.ragas.similar("bhupali", limit=1)
    assert hit.title == "Deshkar"
    assert "notes S R G P D" in hit.fields["shares"]
    assert "vadi D, not G" in hit.fields["differs"]
    with pytest.raises(UsageError, match="Did you mean 'note_set'"):
        library.ragas.similar("Yaman", by="noteset")


@pytest.mark.parametrize(
    ("phrase", "raga"),
    [
        (BHAIRAV, "Bhairav"),
        ("G R S 'D S R G P G D P G R G R S", "Bhoopali"),
        ("P D G P D S' D P G P D P", "Deshkar"),
        ("D M G r G M D M G r 'N 'D S", "Marwa"),
        ("G M D N S' r' S' N D N D G", "Sohni"),
    ],
)
def test_phrases_are_identified_from_the_catalogue(library, phrase, raga):
    results = library.ragas.identify(phrase, limit=1000)
    assert results[0].title == raga
    assert len(results) == results.total == len(CATALOGUE)
    assert sum(hit.score for hit in results) == pytest.approx(1)


@pytest.mark.parametrize(("sa", "name"), [(43, "G2"), (62, "D4"), (81, "A5")])
def test_sa_is_found_in_any_key_and_octave(library, sa, name):
    results = library.ragas.identify(Song((played(BHAIRAV, sa),)))
    assert results[0].title == "Bhairav"
    assert f"Sa found on {name}" in results.reading


@pytest.mark.parametrize(("sa", "raga"), [(60, "Bhoopali"), (67, "Durga"), (64, "Malkauns")])
def test_a_drone_or_the_user_decides_between_modes(library, sa, raga):
    tune = played("G R S 'D S R G P D S' D P G P G R G R S 'D S R G", 60)
    drone = Voice.of("tanpura", np.tile([-17, -12, -12, -24], 6) + sa)
    for results in (
        library.ragas.identify(Song((drone, tune)), limit=3),
        library.ragas.identify(Song((tune,)), sa="CDEFG"[[60, 62, 64, 65, 67].index(sa)], limit=3),
    ):
        assert raga in [hit.title for hit in results]


def test_fleeting_notes_do_not_change_the_raga(library):
    pitches = played(BHAIRAV, 62).pitches
    sung = Voice.of("1", np.c_[pitches + 1, pitches].ravel(), None, np.tile([0.06, 1], len(pitches)))
    assert library.ragas.identify(Song((sung,)))[0].title == "Bhairav"


def test_check_gives_the_place_of_each_foreign_note_and_movement(library):
    report = library.ragas.check("'n S R g m P\nS' N D P m g R S", "Bhimpalasi")
    assert [(f.kind, f.line, f.note, f.swaras) for f in report.findings] == [
        ("movement", 1, 2, "S R g"),
        ("note", 2, 2, "N"),
    ]
    song = Song((played(BHAIRAV.replace("m d d", "m D d"), 62),), bars=Bars.of(range(0, 36, 4)))
    assert [(f.bar, f.swaras) for f in library.ragas.check(song, "Bhairav").findings] == [(2, "D")]


def test_a_stored_composition_cannot_vouch_for_itself(library, tmp_path):
    file = tmp_path / "mine.csv"
    rows = ["Newraga,One,S R G P G R S", "Newraga,Two,S R G M P G R S", "Lonely,Three,S r M d S'"]
    file.write_text("\n".join(["raga,title,notation", *rows]))
    library.index(file)
    ids = {piece.title: piece.id for one in library.ragas.repertoires() for piece in one.compositions}
    assert [finding.swaras for finding in library.ragas.check(ids["Two"]).findings] == ["M"]
    assert library.ragas.identify("S r M d S' S r M d")[0].title == "Lonely"
    with pytest.raises(UsageError, match="nothing to check it against"):
        library.ragas.check(ids["Three"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ragas: ragas.check("S R G"), "names no raga"),
        (lambda ragas: ragas.identify("S R G", sa="D"), "already says where Sa is"),
        (lambda ragas: ragas.identify(Song((played("S R G", 60),)), sa="X"), "Sa must be a note"),
        (lambda ragas: ragas.identify(Song()), "has no notes"),
        (lambda ragas: ragas.identify("S " * 20_000), "Put it in a file"),
    ],
)
def test_mistakes_are_explained(library, call, message):
    with pytest.raises(UsageError, match=message):
        call(library.ragas)


def test_the_commands(cli, library):
    assert "Puriya" in cli("raga", "similar", "marwa", "--limit", 3, on=library).stdout
    found = json.loads(
        cli("raga", "identify", " ".join([BHAIRAV] * 5), "--format", "json", on=library).stdout
    )
    assert found["hits"][0]["title"] == "Bhairav"
    checked = cli("raga", "check", "S R G m P", "--raga", "Yaman", on=library)
    assert "Yaman has no m" in checked.stdout
