"""Public collections are read whole, but for the files named here."""

import pytest

from modulo7.errors import ReadError
from modulo7.plugins.reading import read_file

SETS = {
    "abc-abcmidi-examples": {},
    "abc-nottingham": {"jigs.abc": "line 2236: cannot read '['"},
    "asap": {},
    "hums": {},
    "jazz-soft-midi": {
        "test-empty-file.mid": "the file is empty",
        "test-not-a-midi-file.mid": "not a MIDI file",
    },
    "karaoke-dmidiplayer": {},
    "kern-bach-chorales": {},
    "kern-mozart-sonatas": {},
    "mei-samples": {},
    "musicxml-testsuite": {"32ad-Notations5.musicxml": "line 141: Opening and ending tag mismatch"},
    "openscore-lieder": {},
    "pop909": {},
}
SUFFIXES = {".abc", ".mid", ".kar", ".krn", ".mei", ".xml", ".musicxml", ".mxl"}


def faults(path):
    try:
        songs, errors = read_file(path)
    except ReadError as error:
        return str(error)
    return "; ".join([*map(str, errors), *(song.damage for song in songs if song.damage)])


@pytest.mark.parametrize("name", SETS)
def test_only_invalid_files_have_faults_and_each_names_its_cause(shared, name):
    paths = [path for path in (shared / "data" / name).rglob("*") if path.suffix.lower() in SUFFIXES]
    assert len(paths) >= 10
    found = {path.name: fault for path in paths if (fault := faults(path))}
    assert found.keys() == SETS[name].keys(), found
    assert all(cause in found[file] for file, cause in SETS[name].items()), found
