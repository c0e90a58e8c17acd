import io
import tempfile
import zipfile

import pytest

from modulo7.errors import ReadError
from modulo7.plugins.readers import zipped
from modulo7.plugins.reading import choose_reader, read_file

TUNE = "X:1\nL:1/4\nK:C\nCDEF|\n"
KERN = "!!!OTL: Named\n**kern\n4c\n4e\n*-\n"


def pack(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(members):
        path = tmp_path / "scores.zip"
        path.write_bytes(members if isinstance(members, bytes) else pack(members))
        return path

    return save


def test_members_go_to_their_readers_in_the_order_of_their_paths(saved):
    songs, errors = read_file(saved({"z/Größe.ABC": TUNE, "a/b.krn": KERN, "__MACOSX/a/._b.krn": "\0"}))
    assert [(s.title, s.source, s.metadata["member"]) for s in songs] == [
        ("Named", "kern", "a/b.krn"),
        ("Größe", "abc", "z/Größe.ABC"),
    ]
    assert not errors


def test_a_bad_member_is_named_and_costs_only_itself(saved):
    songs, errors = read_file(saved({"a.mid": "no", "b.abc": TUNE, "c.zip": "PK no"}))
    assert [song.position for song in songs] == [1]
    assert ["a.mid" in str(errors[0]), "c.zip" in str(errors[1])] == [True, True]


def test_an_archive_without_music_is_not_claimed(saved):
    clutter = {"README.txt": "Read me", "a.jpg": "x", "pom.xml": "<project/>", "notes.md": "# Notes"}
    assert choose_reader(saved(clutter | {"inner.zip": pack(clutter), "._a.mid": "x"})) is None
    assert len(read_file(saved(clutter | {"inner.zip": pack({"a.abc": TUNE})}))[0]) == 1


def test_a_damaged_archive_is_reported(saved):
    with pytest.raises(ReadError, match="damaged or cut short"):
        read_file(saved(pack({"a.abc": TUNE})[:-30]))


def test_member_paths_reach_nothing_outside(saved, tmp_path, monkeypatch):
    (scratch := tmp_path / "one" / "two").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    names = ["../../a.abc", f"{tmp_path}/b.abc", "..\\c.abc", "CON.abc", "é" * 300 + ".abc"]
    assert len(read_file(saved(dict.fromkeys(names, TUNE)))[0]) == len(names)
    assert {path.name for path in tmp_path.rglob("*")} == {"one", "two", "scores.zip"}


def test_lyrics_join_the_score_of_their_name_and_folder(saved):
    words = "[00:01.00]Row your boat\n"
    songs, _ = read_file(saved({"a/Row.abc": TUNE, "a/row.lrc": words, "b/row.lrc": words}))
    assert [(song.source, song.lyrics) for song in songs] == [
        ("abc", "Row your boat"),
        ("lyrics", "Row your boat"),
    ]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Größe", "cp850"), ("Größe", "utf-8"), ("Калинка", "cp866"), ("さくらさくら", "cp932")],
)
def test_legacy_names(saved, title, encoding):
    stand_in = "q" * len(raw := title.encode(encoding))
    data = pack({f"{stand_in}.abc": TUNE}).replace(stand_in.encode(), raw)
    assert read_file(saved(data))[0][0].title == title


@pytest.mark.parametrize(("limit", "value"), [("MAX_ZIP_MEMBERS", 2), ("MAX_UNZIPPED_BYTES", 1_000)])
def test_limits_count_inner_archives(saved, monkeypatch, limit, value):
    monkeypatch.setattr(zipped, limit, value)
    with pytest.raises(ReadError, match="more than the limit"):
        read_file(saved({"a.abc": TUNE, "b.zip": pack({"c.abc": TUNE + " " * 2_000})}))


def test_nesting_is_limited(saved):
    data = pack({"a.abc": TUNE})
    for _ in range(3):
        data = pack({"inner.zip": data})
    with pytest.raises(ReadError, match="nested past the limit"):
        read_file(saved(data))
