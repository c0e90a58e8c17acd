"""The slow pass that gives lyrics their vectors and sentiment."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

from modulo7 import progress
from modulo7.cluster.database import Database
from modulo7.cluster.songs import hits_of
from modulo7.indexer.attach import Change, attach_few
from modulo7.indexer.report import Failure
from modulo7.lyrics.sentiment import line_sentiments
from modulo7.matching.meanings import Meaning
from modulo7.matching.sentences import DEFAULT_MODEL, Encoder, encoder, model_name, passage, sung_lines
from modulo7.music import Song
from modulo7.schema import LYRICS_MODEL, SONG
from modulo7.search.documents import as_song
from modulo7.search.readiness import HAS_LYRICS, lyrics_models, only_model

# An interruption loses at most this many.
_SONGS_PER_STEP = 64


@dataclass
class AnalysisReport:
    """The model, how many songs it analysed now and had before, and those that could not be stored."""

    model: str
    analyzed: int = 0
    unchanged: int = 0
    failed: list[Failure] = field(default_factory=list)


def _changes(model: Encoder, songs: dict[str, Song]) -> Iterator[Change]:
    lines = [sung_lines(song) for song in songs.values()]
    scores = line_sentiments(model, [line for own in lines for line in own])
    vectors = model.embed([passage(song) for song in songs.values()])
    for (song_id, song), own, vector in zip(songs.items(), lines, vectors, strict=True):
        sentiment = fmean(scores[line] for line in own) if own else None
        yield song_id, Meaning(model.name, vector, sentiment).as_attachment(song)


def analyze(database: Database, model: str | None) -> AnalysisReport:
    """Analyse the lyrics that a model has not seen. The default is the model that the database has."""
    database.state()
    database.songs.refresh()
    counts, missing = lyrics_models(database)
    name = model_name(model) if model else only_model(database, counts) or DEFAULT_MODEL
    report = AnalysisReport(name, unchanged=counts.get(name, 0))
    if not (total := missing + sum(counts.values()) - report.unchanged):
        return report
    loaded = encoder(name)
    waiting = {"bool": {"filter": [HAS_LYRICS], "must_not": [{"term": {LYRICS_MODEL.path: name}}]}}
    with progress.bar("Analysing lyrics", total, " songs") as bar:
        for page in database.songs.pages({"query": waiting, "_source": [SONG, "path"]}, _SONGS_PER_STEP):
            if songs := {hit["_id"]: as_song(hit["_source"]) for hit in hits_of(page)}:
                done = attach_few(database, _changes(loaded, songs))
                report.analyzed += done.songs
                report.failed += done.failed
                bar.update(len(songs))
    return report
