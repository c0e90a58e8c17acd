import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7 import read
from modulo7.errors import ReadError

VERSE = "Schöne Müllerin am Bach\nwo die Räder sich drehen\n\nüber grüne Wiesen"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it(tmp_path, encoding, line_end):
    text = f"\nTitle: Der Bach\nARTIST : Jörg\n\n[Verse 1]\n{VERSE}  \n\n\n"
    (path := tmp_path / "a.TXT").write_bytes(text.replace("\n", line_end).encode(encoding))
    (song,) = read(path)
    assert (song.title, song.metadata, song.lyrics, song.source) == (
        "Der Bach",
        {"artist": "Jörg"},
        VERSE,
        "lyrics",
    )


@pytest.mark.parametrize("name", ["a.lrc", "a.txt"])
def test_timed_lines_are_sung_in_order(tmp_path, name):
    (path := tmp_path / name).write_text(
        "[ti:Boats]\n[offset:+500]\n[00:01.00][01:10.5]row <00:01.50>away\n[00:30:00]far from home\n"
    )
    (song,) = read(path)
    assert (song.title, song.lyrics) == ("Boats", "row away\nfar from home\nrow away")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.txt", VERSE),
        ("00_Read Me first.txt", VERSE),
        ("empty.txt", "\n"),
        ("sums.txt", "0.5\t1.25\t62\n1.25\t2.0\t64\n"),
        ("thanks.txt", "These MIDI files were downloaded from www.example.org with permission."),
    ],
)
def test_paperwork_is_not_a_song(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(ReadError, match="holds music"):
        read(tmp_path / name)


@pytest.mark.parametrize("text", ["月亮代表我的心\n你问我爱你有多深", "मेरे मन की गंगा", "la la la"])
def test_any_script_is_lyrics(tmp_path, text):
    (path := tmp_path / "Notes of Love.txt").write_text(text, encoding="utf-8")
    assert read(path)[0].lyrics == text


@given(st.text("[]<>:.,0159 ti\n\r", max_size=60))
def test_any_text_is_read_or_refused_with_its_cause(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "any.lrc").write_text(text)
    try:
        outcome = read(path)[0].lyrics
    except ReadError as error:
        outcome = str(error)
    assert outcome
    assert "unexpectedly" not in outcome
