"""Songs with known keys, dealt into folds that keep versions of one piece together."""

import csv
import json
import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from benchmarks.data import CORPUS, DATA
from modulo7 import Song, read
from modulo7.music import Key

FOLDS = 5
SEED = 7
STATED = {
    "O'Neill's": (CORPUS / "oneills1850", "*.abc"),
    "Ryan's": (CORPUS / "ryansMammoth", "*.abc"),
    "Aird's": (CORPUS / "airdsAirs", "*.abc"),
    "Essen": (CORPUS / "essenFolksong", "*.abc"),
    "Nottingham": (DATA / "abc-nottingham", "*.abc"),
    "Chorales": (DATA / "kern-bach-chorales", "*.krn"),
    "Mozart": (DATA / "kern-mozart-sonatas", "*.krn"),
}
# Essen's K: field names the tonic only; the mode is left to accidentals.
TONIC_ONLY = {"Essen"}
# These are labelled by their signature and last bass note, which would flatter any score on them.
FITTING_ONLY = {"Lieder", "ASAP"}


class Keyed(NamedTuple):
    """A song, its true key, and a name shared by all its versions."""

    collection: str
    song: Song
    key: Key
    family: str


def _songs(folder: Path, pattern: str) -> Iterator[Song]:
    for path in sorted(folder.rglob(pattern)):
        yield from read(path)


def _stated(song: Song) -> Key:
    _, sharps, mode = song.key_signatures[0]
    return Key.from_signature(sharps, mode)


def _closing_key(song: Song) -> Key | None:
    """Return the major or minor key of the signature, if the song ends on its tonic in the same signature."""
    if not song.key_signatures or song.key_signatures[0].sharps != song.key_signatures[-1].sharps:
        return None
    notes = song.notes
    bass = notes.pitches[notes.onsets + notes.durations > notes.onsets[-1] - 1].min() % 12
    keys = (Key.from_signature(song.key_signatures[0].sharps, mode) for mode in ("major", "minor"))
    return next((key for key in keys if key.pitch_class == bass), None)


def _meertens() -> Iterator[Keyed]:
    with (DATA / "meertens/tuning.csv").open() as table:
        families = {row["file"]: row["tune_family"] for row in csv.DictReader(table)}
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(DATA / "meertens/tuning.zip") as archive:
        archive.extractall(folder)
        for song in _songs(Path(folder), "*.krn"):
            yield Keyed("Meertens", song, _stated(song), families[Path(song.path).name].split("_")[0])


def keyed_songs() -> Iterator[Keyed]:
    """Yield every labelled song. The annotated Meertens corpus is left out."""
    yield from _meertens()
    for collection, place in STATED.items():
        for song in _songs(*place):
            title = re.sub(r"\bthe\b|\W", "", song.title.lower())
            yield Keyed(collection, song, _stated(song), title or song.path)
    for name, spans in json.loads((DATA / "pop909/keys.json").read_text()).items():
        if len(keys := {key for _, _, key in spans}) == 1:
            yield Keyed(
                "POP909", read(DATA / "pop909" / name)[0], Key.parse(keys.pop().replace(":", " ")), name
            )
    for song in _songs(DATA / "openscore-lieder", "*.mxl"):
        if key := _closing_key(song):
            yield Keyed("Lieder", song, key, song.path)
    for name, label in json.loads((DATA / "asap/labels.json").read_text()).items():
        score = read(DATA / "asap" / label["score"])[0]
        if key := _closing_key(score):
            for song in (score, read(DATA / "asap" / name)[0]):
                yield Keyed("ASAP", song, key, label["score"])


def folds_of(songs: list[Keyed]) -> np.ndarray:
    """Give each song a fold. Songs that share a family, a title or their first 12 intervals share a fold."""
    first_with: dict[object, int] = {}
    links = [
        (place, first_with.setdefault(mark, place))
        for place, keyed in enumerate(songs)
        for mark in (keyed.family, keyed.song.intervals[:12].tobytes())
    ]
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(songs),) * 2)
    count, groups = connected_components(graph, directed=False)
    return np.random.default_rng(SEED).integers(FOLDS, size=count)[groups]
