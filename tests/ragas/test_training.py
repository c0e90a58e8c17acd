import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from modulo7.errors import MissingExtraError, UsageError
from modulo7.ragas.methods import METHODS
from modulo7.ragas.paper.embeddings import START
from modulo7.ragas.paper.models import Models
from tests.conftest import scratch_library

SCALES = {"Yaman": "'N R G M D N S' N D P M G R S", "Bhoopali": "S R G P D S' D P G R S"}
SCALES["Malkauns"] = "S g m d n S' n d m g S"


def write(path, scales, copies):
    rows = [
        f"{raga},{raga} {n},{' '.join([scale] * (2 + n))}"
        for raga, scale in scales.items()
        for n in range(copies)
    ]
    path.write_text("\n".join(["raga,title,notation", *rows]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def trained(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bandishes")
    write(folder / "songs.csv", SCALES, 3)
    write(folder / "phrases.csv", {raga: f"S {scale}" for raga, scale in SCALES.items()}, 1)
    with scratch_library(url) as library:
        library.index(folder)
        library.ragas.train()
        yield library


@pytest.mark.parametrize("network", ["bilstm", "lstm"])
def test_knn_in_opensearch_is_the_mean_cosine_over_notes(trained, network):
    learned = Models(trained.ragas.store, network).required()
    yaman, hits = learned["Yaman"].embeddings, trained.ragas.similar("yaman", by=network)
    assert yaman[13] == pytest.approx(START)
    assert [hit.title for hit in hits] == ["Bhoopali", "Malkauns"]
    for hit in hits:
        pairs = zip(yaman, learned[hit.title].embeddings, strict=True)
        cosines = [a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs]
        assert hit.score == pytest.approx(np.mean(cosines), abs=1e-4)


def test_missing_and_stale_embeddings_are_never_used(library, tmp_path):
    with pytest.raises(UsageError, match="nothing to train on"):
        library.ragas.train()
    library.index(write(tmp_path / "songs.csv", SCALES, 1))
    with pytest.raises(UsageError, match=r"not trained\. Run `modulo7 raga train`"):
        library.ragas.similar("Yaman", by="lstm")
    assert library.ragas.train("lstm")[0].trained == 3
    library.index(write(tmp_path / "songs.csv", {"Yaman": "'N R G R S", "Bhoopali": SCALES["Bhoopali"]}, 1))
    with pytest.raises(UsageError, match="other compositions"):
        library.ragas.similar("Bhoopali", by="lstm")
    assert library.ragas.train("lstm")[0].trained == 1
    assert [hit.title for hit in library.ragas.similar("Yaman", by="lstm")] == ["Bhoopali"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda ragas: ragas.train("ngram"), "Only bilstm and lstm"),
        (lambda ragas: ragas.train(seed=-1), "seed must be"),
        (lambda ragas: ragas.similar("Marwa", by="bilstm"), "Marwa has none"),
        (lambda ragas: ragas.map(["Yaman", "yaman"]), "two or more"),
        (lambda ragas: ragas.heatmap([], "unwritten.png"), "Name from 1 to 12"),
        (lambda ragas: ragas.evaluate(train_only="absent.csv"), "No composition is from"),
    ],
)
def test_wrong_calls_name_their_cause(trained, call, cause):
    with pytest.raises(UsageError, match=cause):
        call(trained.ragas)


def test_training_without_torch_says_what_to_install(trained, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r"\[ragas\]"):
        trained.ragas.train()


def test_coordinates_and_trained_vectors_need_no_extra(trained):
    script = (
        "import sys, modulo7; ragas = modulo7.Library(db=sys.argv[1], url=sys.argv[2]).ragas;"
        "print(len(ragas.map(by='bilstm')), len(ragas.map()) >= 100, len(ragas.similar('Yaman', 'lstm')),"
        "{'torch', 'matplotlib', 'sklearn'} & set(sys.modules))"
    )
    place = [trained.settings.db, trained.settings.url]
    assert subprocess.check_output([sys.executable, "-c", script, *place], text=True) == "3 True 2 set()\n"


def test_evaluate_measures_every_method_and_never_tests_phrases(trained):
    found = trained.ragas.evaluate(leaky=True)
    rows = {row["method"]: row for row in found.methods}
    assert list(rows) == [*METHODS, "bilstm", "lstm"]
    assert (found.compositions, found.eligible_ragas, found.training_only) == (9, 3, 3)
    assert rows["ngram"]["whole"] == 1
    assert rows["lstm"]["perplexity"] == rows["lstm"]["leaky_perplexity"] < 7
    assert rows["bilstm"]["v_measure"] is None
    assert "Marwa" in found.notes[0]
    assert trained.ragas.evaluate(train_only="SONGS.*").compositions == 0


def test_commands(trained, cli, tmp_path):
    assert json.loads(cli("raga", "train", "--format", "json", on=trained).stdout)[0]["trained"] == 0
    table = csv.DictReader(io.StringIO(cli("raga", "evaluate", "--format", "csv", on=trained).stdout))
    assert float(list(table)[-1]["check_caught"]) == 1
    image = tmp_path / "heat.svg"
    assert cli("raga", "map", "Yaman", "--heatmap", "-o", image, on=trained).returncode == 0
    assert "<svg" in image.read_text(encoding="utf-8")
