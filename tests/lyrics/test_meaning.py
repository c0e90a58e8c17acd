"""Analysis and search by meaning, with the real model."""

import json
import subprocess
import sys
from itertools import product

import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense

from modulo7 import Library, Song, compare
from modulo7.errors import Modulo7Error, UsageError
from modulo7.lyrics import analysis
from modulo7.lyrics.sentiment import line_sentiments
from modulo7.matching import sentences
from modulo7.matching.meanings import meaning_of
from modulo7.matching.sentences import DEFAULT_MODEL, encoder
from tests.conftest import scratch_library

SONGS = {
    "barco": "Dejo mi tierra y mi casa\nEl barco zarpa y cruza el océano\nAdiós, madre, me voy lejos",
    "wiege": "Schlaf, mein Kind, schlaf ein\nDie Mutter wiegt dich sacht\nDer Mond schaut in dein Bett",
    "feast": "We dance and laugh all night\nOh what a happy wedding day\nPour the wine by the fire",
    "grave": "My love lies dead and buried\nI weep alone in misery\nNothing is left but pain",
    "ferry": "Farewell to my native shore\nThe ship sails over the waves\nI am bound for a foreign land",
}


def write(folder, songs=SONGS):
    for name, text in songs.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return folder


def names(hits):
    return [hit.title for hit in hits]


def moods(library):
    return {hit.title: hit.fields["sentiment"] for hit in library.sql("select * order by sentiment")}


@pytest.fixture(scope="module")
def analysed(url, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("words"))
    (folder / "tune.abc").write_text("X:1\nT:Wordless\nK:Gm\nGABc|\n")
    with scratch_library(url) as library:
        library.index(folder)
        assert library.lyrics.analyze().analyzed == len(SONGS)
        yield library


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("a lullaby for a baby", {"wiege"}),
        ("leaving home by sea", {"barco", "ferry"}),
        ("une fête de mariage", {"feast"}),
        ("смерть и горе", {"grave"}),
        ("leaving home by sea title:barco", {"barco"}),
        ("leaving home by sea -ship", {"barco"}),
        ('leaving home "the fire"', {"feast"}),
    ],
)
def test_a_subject_is_found_in_any_language(analysed, query, best):
    assert set(names(analysed.search(query, meaning=True, limit=len(best)))) == best


def test_conditions_narrow_a_search(analysed):
    assert names(analysed.search("death", meaning=True, where="title = ferry")) == ["ferry"]
    assert names(analysed.search("the", where="title = ferry")) == ["ferry"]
    assert not analysed.search("death key:Gm", meaning=True)
    with pytest.raises(UsageError, match="should be about"):
        analysed.search("key:Gm", meaning=True)


def test_similar_lyrics_are_found_across_languages(analysed):
    (ferry,) = analysed.sql("select * where title = ferry")
    song, best = analysed.song(ferry.id), analysed.similar(ferry.id, "lyrics")[0]
    assert best.title == "barco"
    # They share no word, so only the cosine counts.
    assert best.score == pytest.approx(0.7 * compare(song, analysed.song(best.id), "lyrics"), abs=1e-3)
    assert analysed.sql(f"select * where similar to '{ferry.id}' by lyrics")[0].id == best.id
    assert analysed.similar(Song(lyrics="Hush, little baby, sleep"), "lyrics")[0].title == "wiege"


def test_sentiment_orders_songs(analysed):
    found = {h.title: h.fields.get("sentiment") for h in analysed.sql("select *")}
    assert found["Wordless"] is None
    assert -1 < found["grave"] < -0.3 < 0.3 < found["feast"] < 1
    assert names(analysed.sql("select * order by lyricalsemanticintent limit 1")) == ["grave"]


def test_what_needs_no_model_loads_none(analysed):
    script = f"""
import sys, modulo7
lib = modulo7.Library({analysed.settings.db!r}, {analysed.settings.url!r})
assert lib.similar(lib.search("sentiment:<0")[0].id, "lyrics") and lib.lyrics.analyze().unchanged
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_command_reports(analysed, cli):
    report = json.loads(cli("lyrics", "analyze", "--format", "json", on=analysed).stdout)
    assert report == {"model": DEFAULT_MODEL, "analyzed": 0, "unchanged": len(SONGS), "failed": []}


def assert_refused(library, cause):
    for ask in (
        lambda: library.sql("select * where sentiment > 0"),
        lambda: library.search("sentiment:>0"),
        lambda: library.melody("C D E F", where="sentiment > 0"),
        lambda: library.search("sea", meaning=True),
        lambda: library.similar(Song(lyrics="sea"), "lyrics"),
    ):
        with pytest.raises(Modulo7Error, match=f"{cause}.*modulo7 lyrics analyze --db {library.settings.db}"):
            ask()


def test_results_last_until_the_words_change(library, url, tmp_path):
    (folder := tmp_path / "words").mkdir()
    library.index(write(folder))
    assert_refused(library, "5 of 5")
    library.lyrics.analyze()
    before = moods(library)
    library.reindex()
    assert library.index(write(folder, {"grave": f"Artist: Someone\n\n{SONGS['grave']}"})).updated == 1
    library.export(tmp_path / "all.avro")
    with scratch_library(url) as restored:
        restored.index(tmp_path / "all.avro")
        assert moods(restored) == moods(library) == before
        assert restored.search("lullaby", meaning=True)[0].title == "wiege"
    library.index(write(folder, {"grave": "Joy and delight", "new": "Rain on the roof"}))
    assert_refused(library, "2 of 6")
    report = library.lyrics.analyze()
    assert (report.analyzed, report.unchanged) == (2, 4)
    assert moods(library)["grave"] > 0


def test_an_interrupted_change_of_model_mixes_nothing(library, tmp_path, monkeypatch):
    library.index(write(tmp_path))
    library.lyrics.analyze()
    torch.manual_seed(0)
    narrow = SentenceTransformer(modules=[*encoder(DEFAULT_MODEL)._model, Dense(384, 200, bias=False)])
    monkeypatch.setattr(sentences, "_load", lambda name: narrow)
    other = sentences.Encoder("narrow")
    for module in ("lyrics.analysis", "search.meaning"):
        monkeypatch.setattr(f"modulo7.{module}.encoder", {"narrow": other}.__getitem__)
    attach = analysis.attach_few

    def interrupted(*arguments):
        attach(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(analysis, "_SONGS_PER_STEP", 2)
        patch.setattr(analysis, "attach_few", interrupted)
        with pytest.raises(KeyboardInterrupt):
            library.lyrics.analyze("narrow")
    assert_refused(library, "different models")
    with Library(library.settings.db, library.settings.url, lyrics_model="narrow") as again:
        assert again.lyrics.analyze().analyzed == 3
    assert library.lyrics.analyze().model == "narrow"
    assert library.search("a lullaby for a baby", meaning=True)[0].title == "wiege"


def test_a_folder_without_a_model_is_refused(analysed, tmp_path):
    with pytest.raises(Modulo7Error, match="Cannot load the model"):
        analysed.lyrics.analyze(str(tmp_path))


def test_the_end_of_a_long_text_counts():
    model, line = encoder(DEFAULT_MODEL), " ".join(f"word{n}" for n in range(400))
    chunks = model.chunks([line, "海" * 500, "the end"])
    assert max(size for _, size in chunks) <= 126
    assert "".join(text for text, _ in chunks).replace(" ", "") == f"{line}{'海' * 500}theend".replace(
        " ", ""
    )
    song = Song(lyrics=f"{line}\n{SONGS['ferry']}")
    assert compare(song, Song(lyrics=line), "lyrics") < 0.9999


@pytest.mark.parametrize(
    "song",
    [Song(lyrics="love love sea", metadata={"lyrics_form": "bag of words"}), Song(lyrics="[Solo]\n1 2")],
)
def test_lyrics_without_lines_have_a_vector_but_no_sentiment(song):
    ((_, attached),) = analysis._changes(encoder(DEFAULT_MODEL), {"id": song})
    found = meaning_of(song, attached)
    assert found.sentiment is None
    assert found.vector @ found.vector == pytest.approx(1, abs=1e-3)


def test_sentiment_tells_glad_verse_from_sad(shared):
    files = (shared / "data" / "poem_sentiment").glob("*.tsv")
    rows = [row.split("\t") for file in files for row in file.read_text("utf-8").splitlines()]
    glad, sad = ([line for _, line, label in rows if label == wanted] for wanted in ("1", "-1"))
    scores = line_sentiments(encoder(DEFAULT_MODEL), glad + sad)
    assert sum(scores[a] > scores[b] for a, b in product(glad, sad)) / (len(glad) * len(sad)) >= 0.95
