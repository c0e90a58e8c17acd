"""Input past a limit is refused by name, and XML reaches nothing outside its file."""

import pytest

import modulo7
from modulo7 import limits
from modulo7.errors import ReadError
from tests.readers import samples

LAUGHS = "".join(f'<!ENTITY a{level + 1} "{f"&a{level};" * 10}">' for level in range(9))


def with_entities(declarations):
    score = samples.text(".musicxml").replace("Rêve", "&title;")
    return score.replace("<score-partwise", f"<!DOCTYPE score-partwise [{declarations}]><score-partwise")


TOO_MUCH = {
    "tunes.abc": (lambda: "X:1\n" * (limits.MAX_SONGS_PER_FILE + 1), "200,000 songs"),
    "pieces.krn": (lambda: "**kern\n" * (limits.MAX_SONGS_PER_FILE + 1), "200,000 songs"),
    "lines.krn": (lambda: "**kern\n" + ".\n" * limits.MAX_SCORE_LINES, "5,000,000 lines"),
    "notes.abc": (lambda: "X:1\nK:C\n" + "c" * (limits.MAX_NOTES + 1), "500,000 notes"),
    "wide.xml": (lambda: "<score-partwise>" + "<a/>" * limits.MAX_XML_ELEMENTS, "5,000,000 elements"),
    "deep.xml": (lambda: "<score-partwise>" + "<a>" * 260, "nests"),
    "laughs.xml": (lambda: with_entities(f'<!ENTITY a0 "ha">{LAUGHS}<!ENTITY title "&a9;">'), "entities"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused(tmp_path, name):
    text, cause = TOO_MUCH[name]
    (tmp_path / name).write_bytes(text().encode())
    with pytest.raises(ReadError, match=cause):
        modulo7.read(tmp_path / name)


def test_an_external_entity_is_not_opened(tmp_path):
    (other := tmp_path / "other.txt").write_text("Elsewhere")
    (path := tmp_path / "song.xml").write_bytes(
        with_entities(f'<!ENTITY title SYSTEM "{other.as_uri()}">').encode()
    )
    try:
        (song,) = modulo7.read(path)
        told = f"{song.title} {song.damage}"
    except ReadError as error:
        told = str(error)
    assert "'title' not defined" in told
    assert "Elsewhere" not in told
