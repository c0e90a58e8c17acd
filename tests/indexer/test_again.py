"""Coming back to a collection: lyrics that join scores, pruning, removing and dropping."""

import json
import shutil

import pytest

from modulo7.errors import UsageError
from modulo7.indexer.inheritance import Bequest, inherit
from tests.indexer.test_indexing import counts, stored, write


def test_a_lyrics_file_joins_the_score_of_its_name(library, tmp_path):
    (tmp_path / "River.TXT").write_text("down by the willow")
    (tmp_path / "book.txt").write_text("words for nobody")
    assert counts(library.index(tmp_path)) == (2, 0, 0, 0)
    write(tmp_path / "river.abc", "Stream")
    write(tmp_path / "book.abc", "One", "Two")
    assert counts(library.index(tmp_path)) == (3, 0, 1, 1)
    assert counts(library.index(tmp_path)) == (0, 0, 4, 0)
    assert stored(library) == ["One", "Stream", "Two", "book"]
    (tmp_path / "River.TXT").write_text("up by the old oak")
    assert counts(library.index(tmp_path / "river.abc")) == (0, 1, 0, 0)
    assert [hit.title for hit in library.search("oak")] == ["Stream"]
    assert not library.search("willow")


def test_an_unreadable_file_keeps_its_song(library, tmp_path):
    path = write(tmp_path / "a.abc", "Kept")
    library.index(tmp_path)
    path.write_bytes(b"\0\1\2")
    assert len(library.index(tmp_path, prune=True).failed) == 1
    assert stored(library) == ["Kept"]


def test_only_pruning_removes_deleted_files(library, tmp_path):
    for name in ("a", "b", "emptied/c", "deleted/d", "other/e", "other/f"):
        write(tmp_path / f"{name}.abc", name[-1])
    library.index(tmp_path)
    for name in ("a", "emptied/c", "other/e"):
        (tmp_path / f"{name}.abc").unlink()
    shutil.rmtree(tmp_path / "deleted")
    assert library.index(tmp_path).removed == 0
    assert library.index(tmp_path / "other", prune=True).removed == 1
    report = library.index(tmp_path, prune=True)
    assert (report.removed, report.failed, stored(library)) == (3, [], ["b", "f"])


@pytest.mark.parametrize("mount", ["music", "music/drive"])
@pytest.mark.parametrize("left", ["empty folder", "dead link"])
def test_an_unmounted_drive_is_not_pruned(library, tmp_path, mount, left):
    write(tmp_path / "music" / "own.abc", "Own")
    write(tmp_path / "music" / "drive" / "a.abc", "A")
    write(tmp_path / "music" / "drive" / "deep" / "b.abc", "B")
    library.index(tmp_path / "music")
    (tmp_path / mount).rename(tmp_path / "away")
    if left == "empty folder" or mount == "music":
        (tmp_path / mount).mkdir()
    else:
        (tmp_path / mount).symlink_to(tmp_path / "nowhere")
    assert "unmounted" in library.index(tmp_path / "music", prune=True).failed[0].reason
    assert stored(library) == ["A", "B", "Own"]


def test_attachments_follow_a_tune_that_moves():
    earlier = [Bequest("0", "A", {"catalogue": {"year": 1}}), Bequest("1", "B", {"catalogue": {"year": 2}})]
    moved = inherit(earlier, ["0", "1", "2"], ["New", "A", "B"])
    assert moved == [{}, earlier[0].attached, earlier[1].attached]
    assert inherit(earlier, ["0", "1"], ["A", "Renamed"])[1] == earlier[1].attached
    assert inherit(earlier[:1], ["0", "1"], ["A", "New"])[1] == earlier[0].attached


def test_remove_and_drop(library, tmp_path, cli):
    for name in ("a", "b", "c", "sub/d", "subway/e"):
        write(tmp_path / f"{name}.abc", name[-1])
    library.index(tmp_path)
    with pytest.raises(UsageError, match="Nothing was removed"):
        library.remove([tmp_path / "a.abc", "nobody"])
    assert library.remove([library.sql("select * where title = a")[0].id, tmp_path / "sub"]) == 2
    assert cli("remove", "--where", "title = b", on=library, input="").returncode == 2
    assert cli("remove", "--where", "title = b", on=library, input="y\n").stdout.endswith(
        "Songs: 1 removed.\n"
    )
    assert stored(library) == ["c", "e"]
    name = library.settings.db
    assert {"name": name, "songs": 2} in json.loads(cli("db", "list", "--format", "json", on=library).stdout)
    assert cli("db", "drop", name, on=library, input="n\n").returncode == 1
    assert cli("db", "drop", "*", "--yes", on=library).returncode == 2
    assert name in library.databases()
    assert cli("db", "drop", name, on=library, input="y\n").returncode == 0
    assert name not in library.databases()
