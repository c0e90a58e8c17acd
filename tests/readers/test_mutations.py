"""Damaged files give songs or a cause, and what was lost is never passed off as whole."""

import random
import re

import pytest

from modulo7.errors import ReadError
from modulo7.indexer.documents import Provenance, build_document
from modulo7.plugins.reading import read_file
from modulo7.schema import VectorDialect
from tests.readers.samples import FILES

ROUNDS = 120
PROVENANCE = Provenance(id="a", collection="a", root="/", whole_folder=True, file="a", stamp="")
NUMBERS = [
    b"0",
    b"-1",
    b"",
    b"0.0001",
    b"127",
    b"9999",
    b"99999999999",
    b"1e308",
    b"nan",
    b"1/0",
    "²".encode(),
]
CASES = ["mei_key_signature_only.mei", "lrc_bom.lrc", "kern_nested_split.krn", "abc_book.abc"]


def mutated(data, chance):
    for _ in range(chance.choice([1, 1, 2, 6])):
        start, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        end = start + chance.choice([1, 1, 4, 40])
        numbers = list(re.finditer(rb"\d+", data))
        if numbers and chance.random() < 0.3:
            (start, end), new = chance.choice(numbers).span(), chance.choice(NUMBERS)
        else:
            piece = data[other : other + end - start]
            new = chance.choice([b"", chance.randbytes(end - start), piece, piece * 9])
        data = data[:start] + new + data[end:]
    return data


def songs_in(path, data):
    """Read and index as far as the document. Any error must be one raised on purpose."""
    path.write_bytes(data)
    try:
        songs, errors = read_file(path)
    except ReadError as error:
        songs, errors = [], [error]
    assert not [error for error in errors if "unexpectedly" in str(error)], data
    for song in songs:
        build_document(song, PROVENANCE, VectorDialect.SCRIPT)
    return songs


def survivors(path, data):
    chance = random.Random(path.suffix)
    return sum(bool(songs_in(path, mutated(data, chance))) for _ in range(ROUNDS))


@pytest.mark.parametrize("suffix", FILES)
def test_a_mutated_file_gives_songs_or_a_cause(tmp_path, suffix):
    assert 0 < survivors(tmp_path / f"song{suffix}", FILES[suffix]) < ROUNDS


@pytest.mark.parametrize("name", CASES)
def test_a_mutated_case_gives_songs_or_a_cause(shared, tmp_path, name):
    assert survivors(tmp_path / name, (shared / "cases" / name).read_bytes())


@pytest.mark.parametrize("suffix", FILES)
def test_a_file_cut_short_is_marked_or_refused(tmp_path, suffix):
    path, data = tmp_path / f"song{suffix}", FILES[suffix]
    (whole,) = songs_in(path, data)
    for length in range(0, len(data), len(data) // 100):
        for song in songs_in(path, data[:length]):
            # ABC has no closing mark, so a tune cut short is a shorter tune.
            assert song.damage or song.note_count == whole.note_count or suffix == ".abc", length
