import math
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import UsageError
from modulo7.music.raga import Raga
from modulo7.ragas.paper import baselines, clusterings, pictures, sequences
from modulo7.ragas.paper.embeddings import START, flattened, mean_cosines
from modulo7.ragas.paper.network import NoteNetwork
from modulo7.ragas.paper.scaling import Place, coordinates
from modulo7.ragas.paper.training import learn
from modulo7.ragas.repertoire import Composition, Repertoire

SCALE = (0, 2, 4, 6, 7, 9, 11)
PUBLISHED_NAMES = {
    "Shuddha Kalyan": "Kalyan_Shuddha",
    "Yaman Kalyan": "Kalyan_Yaman",
    "Sohni": "Sohani",
    "Alhaiya Bilawal": "Bilawal_Alhaiya",
}
tunes = st.lists(st.integers(-12, 23), min_size=1, max_size=200).map(tuple)


def piece(*lines):
    return Composition("", tuple(map(tuple, lines)))


def sung(*lines):
    return Repertoire(Raga("Test"), (piece(*lines),))


def test_notes_are_numbered_over_three_octaves():
    assert sequences.note_numbers((-12, 0, 23, -13, 24)).tolist() == [1, 13, 36, 12, 25]


def test_cycles_are_padded_trimmed_and_halved():
    padded = sequences.rows([piece([0], [1], [2], [0, 1, 2, 3, 4], range(10))])
    assert padded[0].tolist() == [0, 0, 0, 13]
    assert sequences.phrases(padded[3:]) == ((1, 2, 3, 4), (1, 2, 3, 4), (6, 7, 8, 9))


@given(tunes)
def test_music_without_cycles_loses_no_note(tune):
    assert sum(sequences.phrases(sequences.rows([piece(tune)])), ()) == tune


@pytest.mark.parametrize(("notes", "held"), [(1600, 96), (128, 32), (32, 16), (16, 0)])
def test_validation_is_about_a_hundred_notes_and_leaves_some_to_train_on(notes, held):
    training, validation = sequences.split(sequences.rows([piece([0] * notes)]))
    assert (np.count_nonzero(training), np.count_nonzero(validation)) == (notes - held, held)


def test_the_target_does_not_leak_on_random_notes():
    random = [piece(np.random.default_rng(0).choice(SCALE, 1600).tolist())]
    padded = torch.from_numpy(sequences.rows(random))
    torch.manual_seed(0)
    network = NoteNetwork(bidirectional=True)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
    for _ in range(120):
        optimiser.zero_grad()
        network.whole_row_loss(padded[:64]).backward()
        optimiser.step()
    # Nothing can predict seven equally likely notes better than 7, unless it is shown the answer.
    assert network.perplexity(padded[64:], leaky=True) < 4
    assert network.perplexity(padded[64:]) > 6.8
    for bidirectional in (True, False):
        assert learn(random, bidirectional=bidirectional).perplexity > 6.5


@pytest.mark.parametrize("bidirectional", [True, False])
def test_training_learns_a_pattern_and_leaves_unused_notes_alone(bidirectional):
    learned = learn([piece(SCALE * 30)], bidirectional=bidirectional)
    assert learned.perplexity < 3
    assert learned.embeddings.shape == (36, 36)
    moved = ~np.isclose(learned.embeddings, START).all(axis=1)
    assert tuple(np.flatnonzero(moved) - 12) == SCALE


def test_training_is_seeded_and_leaves_torch_as_it_was():
    before = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (learn([piece(SCALE * 5)], bidirectional=True, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.embeddings, again.embeddings)
    assert not np.allclose(first.embeddings, other.embeddings)
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1] == torch.get_num_threads()


def test_a_single_note_trains_but_has_no_perplexity():
    assert learn([piece([0])], bidirectional=True).perplexity is None


def test_flattened_vectors_give_the_mean_cosine():
    one, other = np.random.default_rng(0).normal(size=(2, 36, 36))
    cosines = [a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in zip(one, other, strict=True)]
    assert flattened(one) @ flattened(other) == pytest.approx(np.mean(cosines))


def test_the_published_embeddings_give_the_known_v_measure(shared):
    published = np.load(shared / "data/ragas/published-embeddings.npz")
    places = [list(published["names"]).index(PUBLISHED_NAMES.get(name, name)) for name in clusterings.RAGAS]
    found = clusterings.agreement(mean_cosines(published["embeddings"][places]))
    assert found.v_measure == pytest.approx(0.869, abs=5e-4)


def test_baselines_by_hand():
    assert baselines.pitch_class_similarities([sung([0, 2]), sung([0, 14])])[0, 1] == pytest.approx(0.5)
    # S and R keep their ranks; of the three n-grams only "S R" is missing from the other profile.
    assert baselines.ngram_similarities([sung([0, 2]), sung([2, 0])])[0, 1] == pytest.approx(1 - 3**-0.5)
    assert baselines.ngram_perplexity([(0,)], [(0,)]) == pytest.approx(2 / (1 + 1 / 36))


@pytest.mark.parametrize("similarities", [baselines.ngram_similarities, baselines.pitch_class_similarities])
@given(tunes, tunes)
def test_baselines_are_symmetric_and_bounded(similarities, one, other):
    found = similarities([sung(one), sung(other)])
    assert np.allclose(found, found.T)
    assert np.allclose(found.diagonal(), 1)
    assert -1e-9 <= found[0, 1] <= 1


@pytest.mark.parametrize("identifier", [baselines.ngram_identifier, baselines.pitch_class_identifier])
def test_baselines_identify_from_compositions_or_else_the_catalogue(identifier):
    identify = identifier([sung(SCALE * 3), Repertoire(Raga("Malkauns", aroha=(0, 3, 5, 8, 10)))])
    assert [identify(tune).argmax() for tune in ((2, 4, 6, 7), (3, 5, 8))] == [0, 1]


def test_scaling_recovers_a_flat_arrangement():
    points = np.random.default_rng(0).random((9, 2)) / 2
    distances = np.linalg.norm(points[:, None] - points, axis=-1)
    found = coordinates(1 - distances)
    assert math.dist(found[0], found[5]) == pytest.approx(distances[0, 5])
    assert np.isfinite(coordinates(np.ones((2, 2)))).all()


def test_pictures_are_images_whatever_the_names(tmp_path):
    name = r"<b>$\oops$"
    pictures.draw_map([Place(name, None, 0, 0), Place("Yaman", "kalyan", 1, 1)], "Map", tmp_path / "map.svg")
    pictures.draw_heatmaps({name: np.full((36, 36), START)}, tmp_path / "heat.PNG")
    assert ElementTree.parse(tmp_path / "map.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "heat.PNG").read_bytes().startswith(b"\x89PNG")
    for refused, cause in (("map.svg", "exists"), ("map.doc", "must end in")):
        with pytest.raises(UsageError, match=cause):
            pictures.check_destination(tmp_path / refused, force=False)
