"""Sentiment on poem_sentiment, and search by meaning on the Open Hymnal against BM25."""

import html
import json
import re
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from data import DATA
from sklearn.metrics import roc_auc_score

from modulo7 import Library
from modulo7.cluster.songs import hits_of
from modulo7.indexer.attach import attachments
from modulo7.lyrics.sentiment import line_sentiments
from modulo7.matching.meanings import attached_vector
from modulo7.matching.sentences import DEFAULT_MODEL, encoder
from modulo7.query_translator.melodic import sharing_words
from modulo7.query_translator.words import split_words
from modulo7.search.meaning import _rank

LEAST_HYMNS = 5
EVERY_SONG = {"match_all": {}}
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def sentiment() -> None:
    files = sorted((DATA / "poem_sentiment").glob("*.tsv"))
    rows = [row.split("\t") for file in files for row in file.read_text("utf-8").splitlines()]
    lines, glad = zip(*((line, label == "1") for _, line, label in rows if label in ("1", "-1")), strict=True)
    scores = line_sentiments(encoder(DEFAULT_MODEL), lines)
    print(f"Sentiment AUC on {len(lines)} lines: {roc_auc_score(glad, [scores[line] for line in lines]):.3f}")


def ndcg(ranking: list[str], gains: dict[str, float]) -> float:
    best = sorted(gains.values(), reverse=True)
    return np.dot(found := [gains.get(i, 0) for i in ranking[:10]], DISCOUNTS[: len(found)]) / np.dot(
        best[:10], DISCOUNTS[: len(best)]
    )


def index_hymns(library: Library) -> dict[str, set[str]]:
    """Index the bare lyrics, and return each song's topics without their cross-references."""
    hymns = list(map(json.loads, (DATA / "openhymnal" / "hymns.jsonl").read_text("utf-8").splitlines()))
    with TemporaryDirectory() as folder:
        for number, hymn in enumerate(hymns):
            Path(folder, f"{number}.txt").write_text(hymn["lyrics"], "utf-8")
        library.index(folder, collection="hymns")
    library.lyrics.analyze(DEFAULT_MODEL)
    topics = {hit.id: hymns[int(Path(hit.path).stem)]["topics"] for hit in library.sql("select *")}
    return {i: {re.sub(r"\s*\(.*", "", html.unescape(name)) for name in own} for i, own in topics.items()}


def bm25(library: Library, text: str, without: str | None = None) -> list[str]:
    body = {"query": sharing_words(split_words(text), EVERY_SONG), "size": 11, "_source": False}
    return [hit["_id"] for hit in hits_of(library._database.songs.search(body)) if hit["_id"] != without]


def by_topic(library: Library, topics: dict[str, set[str]]) -> None:
    hymns: dict[str, dict[str, float]] = defaultdict(dict)
    for song_id, own in topics.items():
        for topic in own:
            hymns[topic][song_id] = 1
    asked = [topic for topic in hymns if topic and len(hymns[topic]) >= LEAST_HYMNS]
    vectors = dict(zip(asked, encoder(DEFAULT_MODEL).encode(asked), strict=True))
    ways = {
        "BM25": lambda topic: bm25(library, topic),
        "search box": lambda topic: [hit.id for hit in library.search(topic)],
        "vectors": lambda topic: [
            *_rank(library._database, DEFAULT_MODEL, vectors[topic], [], EVERY_SONG, 10)
        ],
        "--meaning": lambda topic: [hit.id for hit in library.search(topic, meaning=True)],
    }
    for name, rank in ways.items():
        print(f"{len(asked)} topics, {name}: nDCG@10 {np.mean([ndcg(rank(t), hymns[t]) for t in asked]):.3f}")


def by_song(library: Library, topics: dict[str, set[str]]) -> None:
    """A neighbour's gain is the Jaccard overlap of the two hymns' topics."""
    figures = defaultdict(list)
    for song_id, own in topics.items():
        gains = {i: len(own & other) / len(own | other) for i, other in topics.items() if own & other}
        gains.pop(song_id, None)
        if gains:
            for by in ("lyrics", "lyric_words"):
                figures[by].append(ndcg([hit.id for hit in library.similar(song_id, by)], gains))
            vector = attached_vector(attachments(library._database.songs.get([song_id])[song_id]))
            near = _rank(library._database, DEFAULT_MODEL, vector, [], EVERY_SONG, 10)
            figures["vectors"].append(ndcg([i for i in near if i != song_id], gains))
            figures["BM25"].append(ndcg(bm25(library, library.song(song_id).lyrics or "", song_id), gains))
    for name, values in figures.items():
        print(f"{len(values)} hymns, similar by {name}: nDCG@10 {np.mean(values):.3f}")


if __name__ == "__main__":
    sentiment()
    with Library(db="bench_hymns") as hymnal:
        labels = index_hymns(hymnal)
        by_topic(hymnal, labels)
        by_song(hymnal, labels)
