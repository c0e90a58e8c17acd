"""Faults met in real files, each with the answer it must give."""

import json

import pytest

import modulo7
from modulo7.songs import describe
from tests.conftest import SHARED

ANSWERS = SHARED / "cases" / "expected.json"
CASES = json.loads(ANSWERS.read_bytes()) if ANSWERS.exists() else {}


def test_every_case_has_an_answer(shared):
    assert {path.name for path in (shared / "cases").iterdir()} == {*CASES, ANSWERS.name}


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_its_answer(shared, name):
    songs = modulo7.read(shared / "cases" / name)
    found = describe(songs[0])
    found |= {"songs": len(songs), "pitches": [voice["pitches"] for voice in found["voices"]]}
    expected = dict(CASES[name])
    why = expected.pop("why")
    assert expected.pop("lyrics_contains", "") in (found["lyrics"] or ""), why
    assert {fact: found[fact] for fact in expected} == expected, why
    assert not found["damage"]
