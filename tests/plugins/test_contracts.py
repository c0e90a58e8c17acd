import random
import tempfile
from pathlib import Path

import pytest

from modulo7.plugins import Feature, Measure, Notation, Pattern, Reader, Song, installed
from modulo7.testing import checks, contract_tests
from tests.tunes import write_collection

REGISTRY = installed()
NAMED = (REGISTRY.notations, REGISTRY.features, REGISTRY.measures)
FOLDER = tempfile.TemporaryDirectory()

test_built_in = contract_tests(
    [*REGISTRY.readers, *(plugin for kind in NAMED for plugin in kind.values())],
    samples=sorted(write_collection(Path(FOLDER.name)).rglob("*.*")),
)


def feature(kind, compute):
    return Feature("bad", kind, "Bad.", compute)


def measure(score, **more):
    return Measure("bad", "Bad.", score, lambda _: [], **more)


@pytest.mark.parametrize(
    ("check", "plugin"),
    [
        (checks.refuses_an_empty_file, Reader("bad", (".bad",), lambda _: [Song()])),
        (checks.gives_its_type_or_none, feature("number", lambda _: float("nan"))),
        (checks.gives_its_type_or_none, feature("integer", lambda _: 0.5)),
        (checks.depends_on_the_stored_song_alone, feature("number", lambda _: random.random())),
        (checks.stays_between_0_and_1, measure(lambda *_: 1.1)),
        (checks.gives_1_for_the_same_song, measure(lambda *_: 0.9)),
        (checks.ignores_transposition, measure(lambda a, b: a.notes.pitches[0] == b.notes.pitches[0])),
        (checks.scores_lines_as_it_scores_songs, measure(lambda *_: 1, score_lines=lambda *_: [0] * 9)),
        (checks.proposes_candidates, measure(lambda *_: 1)),
        (checks.refuses_other_text, Notation("bad", "x", lambda _: Pattern((60, 62)))),
    ],
)
def test_a_broken_promise_is_caught(check, plugin):
    with pytest.raises((AssertionError, pytest.fail.Exception)):
        check(plugin)
