import os
import shutil
import subprocess
import sys

import pytest

from modulo7.errors import UsageError
from tests.tunes import abc_tune


def write(path, *titles):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(map(abc_tune, titles)), encoding="utf-8")
    return path


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed


def stored(library):
    return sorted(hit.title for hit in library.sql("select *"))


def test_a_second_run_changes_only_what_was_edited(library, tmp_path):
    write(tmp_path / "book.abc", "A", "B", "C")
    write(tmp_path / "deep" / "other.abc", "D")
    assert counts(library.index([tmp_path])) == (4, 0, 0, 0)
    assert counts(library.index([tmp_path])) == (0, 0, 4, 0)
    write(tmp_path / "book.abc", "A", "Bee")
    assert counts(library.index([tmp_path])) == (0, 1, 2, 1)
    assert stored(library) == ["A", "Bee", "D"]


def test_a_bad_file_costs_only_itself(library, tmp_path):
    write(tmp_path / "good.abc", "Good")
    (tmp_path / "bad.mid").write_bytes(b"not a MIDI file")
    (tmp_path / "book.abc").write_text(abc_tune("Fine") + abc_tune("Broken", key="Q"))
    (tmp_path / "cover.gif").write_bytes(b"GIF89a")
    (tmp_path / "._good.abc").write_bytes(b"\0\5\26\7")
    (tmp_path / "pom.xml").write_text("<project/>")
    for _ in range(2):
        report = library.index(tmp_path)
        reasons = {os.path.basename(path): reason for path, reason in report.failed}  # noqa: PTH119
        assert reasons.keys() == {"bad.mid", "book.abc"}
        assert "MIDI" in reasons["bad.mid"]
        assert "Broken" in reasons["book.abc"]
        assert report.skipped == 2
        assert stored(library) == ["Fine", "Good"]


@pytest.mark.parametrize("relocate", [shutil.copytree, shutil.move])
def test_a_collection_mounted_elsewhere_is_not_doubled(library, tmp_path, relocate):
    write(tmp_path / "here" / "tunes" / "a.abc", "A", "B")
    library.index(tmp_path / "here" / "tunes")
    ids = [hit.id for hit in library.sql("select *")]
    relocate(tmp_path / "here", tmp_path / "there")
    assert counts(library.index(tmp_path / "there" / "tunes")) == (0, 0, 2, 0)
    assert [(hit.id, hit.path) for hit in library.sql("select *")] == [
        (song_id, str(tmp_path / "there" / "tunes" / "a.abc")) for song_id in ids
    ]


@pytest.mark.parametrize("named", ["tunes", "tunes/a.abc"])
@pytest.mark.parametrize("together", [True, False])
def test_namesakes_do_not_overwrite_each_other(library, tmp_path, named, together):
    for owner in ("Mine", "Yours"):
        write(tmp_path / owner / "tunes" / "a.abc", owner)
        write(tmp_path / owner / "tunes" / "common.abc", "Common")
    paths = [tmp_path / owner / named for owner in ("Mine", "Yours")]
    for run in [paths, paths[::-1]] if together else [[path] for path in paths * 2]:
        library.index(run)
    assert [title for title in stored(library) if title != "Common"] == ["Mine", "Yours"]


def test_a_namesake_of_an_unmounted_folder_overwrites_nothing(library, tmp_path):
    library.index(write(tmp_path / "usb" / "tunes" / "a.abc", "Away").parent)
    shutil.rmtree(tmp_path / "usb")
    library.index(write(tmp_path / "home" / "tunes" / "a.abc", "Home").parent)
    assert stored(library) == ["Away", "Home"]


@pytest.mark.parametrize("order", [["", "sub", "sub/b.abc"], ["sub/b.abc", "sub", ""], ["sub", "a.abc", ""]])
def test_overlapping_paths_give_each_song_once(library, tmp_path, order):
    write(tmp_path / "a.abc", "A")
    write(tmp_path / "sub" / "b.abc", "B")
    for name in order:
        library.index(tmp_path / name)
    library.index([tmp_path / name for name in order])
    assert stored(library) == ["A", "B"]


def test_odd_names_and_link_loops(library, tmp_path):
    write(tmp_path / os.fsdecode(b"caf\xe9.abc"), "Latin")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.abc")
    report = library.index(tmp_path)
    assert (report.added, [reason for _, reason in report.failed]) == (1, ["it is not a file"])


def test_a_missing_path_is_a_wrong_call_and_creates_nothing(library, tmp_path):
    with pytest.raises(UsageError, match="no file or folder"):
        library.index([tmp_path, tmp_path / "nowhere"])
    with pytest.raises(UsageError, match="no database"):
        library.sql("select *")


def test_a_script_needs_no_main_guard(library, tmp_path):
    write(tmp_path / "a.abc", "A")
    script = tmp_path / "script.py"
    call = f"Library({library.settings.db!r}, {library.settings.url!r}).index([{str(tmp_path)!r}])"
    script.write_text(f"from modulo7 import Library\nprint({call}.added)")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "1\n"
