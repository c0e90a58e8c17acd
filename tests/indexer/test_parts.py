import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7 import Library
from modulo7.errors import UsageError
from modulo7.indexer.parts import Part
from tests.tunes import abc_tune

TITLES = [f"Tune {number:02}" for number in range(12)]


@pytest.fixture
def mounts(tmp_path):
    """The same folder in two places."""
    here, there = tmp_path / "here" / "tunes", tmp_path / "far" / "away" / "tunes"
    (here / "reels").mkdir(parents=True)
    for title in TITLES:
        (here / "reels" / f"{title}.abc").write_text(abc_tune(title))
        (here / "reels" / f"{title.upper()}.txt").write_text("The river runs down to the sea\nAnd so do we\n")
    return here, shutil.copytree(here, there)


def titles(library):
    return sorted(hit.title for hit in library.sql("select *"))


@given(st.text("abé.X ", min_size=1).filter(lambda stem: stem.strip(".")), st.integers(1, 9))
def test_a_file_has_one_part_wherever_it_lies_and_its_lyrics_the_same(stem, total):
    places = [
        (f"/a/in/{stem}.mid", "/a"),
        (f"Z:\\b\\in\\{stem.upper()}.txt", "Z:\\b"),
        (f"/in/{stem}.abc", "/"),
    ]
    owners = [[n for n in range(1, total + 1) if Part(n, total).has(*place)] for place in places]
    assert len(owners[0]) == 1
    assert owners == [owners[0]] * 3


@pytest.mark.parametrize("part", ["0/8", "9/8", "2", "1/0", "a/b", "", (2, 8, 1), (1.5, 2), 2])
def test_a_bad_part_is_refused(library, tmp_path, part):
    with pytest.raises(UsageError, match="is not a part"):
        library.index(tmp_path, part=part)


def test_a_catalogue_waits_for_all_parts(library, tmp_path):
    with pytest.raises(UsageError, match="without --part"):
        library.index(tmp_path, part="1/2", metadata=tmp_path / "list.csv")


def test_only_the_first_part_reads_tracks(tmp_path):
    files = [tmp_path / f"TR{number}.h5" for number in range(8)]
    assert [sum(Part(n, 3).reads(file, tmp_path) for file in files) for n in (1, 2, 3)] == [8, 0, 0]


def test_parts_at_once_make_one_collection_and_prune_only_their_own(library, mounts, cli):
    def index(number):
        with Library(library.settings.db, library.settings.url, workers=1, shards=3) as own:
            return own.index(mounts[number - 1], part=(number, 2))

    with ThreadPoolExecutor() as pool:
        first, second = (report.added for report in pool.map(index, (1, 2)))
    assert 0 < first == len(TITLES) - second < len(TITLES)
    assert titles(library) == TITLES
    assert len(library.sql("select * where collection = tunes and lyrics is not null")) == len(TITLES)
    # With most files gone, the folder no longer looks like the collection.
    for mount in mounts:
        for file in (mount / "reels").iterdir():
            if file.stem.title() != TITLES[0]:
                file.unlink()
    done = cli("index", mounts[1], "--part", "2/2", "--prune", on=library)
    assert "0 added" in done.stdout
    assert len(titles(library)) == first + Part(2, 2).has(f"/reels/{TITLES[0]}.abc", "/")
    assert library.index(mounts[0], part="1/2", prune=True).added == 0
    assert titles(library) == TITLES[:1]


def test_a_later_part_joins_the_collection_unless_its_files_differ(library, mounts, tmp_path):
    library.index(mounts[0], part="1/2")
    stranger = shutil.copytree(mounts[0], tmp_path / "stranger" / "tunes")
    for file in stranger.rglob("*.abc"):
        file.write_text(abc_tune("Another"))
    with pytest.raises(UsageError, match="same --collection"):
        library.index(stranger, part="2/2")
    shutil.rmtree(mounts[0])
    library.index(mounts[1], part="2/2")
    assert library.index(mounts[1]).unchanged == len(TITLES)
    assert titles(library) == TITLES


def test_shards_and_replicas_are_set_and_outlast_a_reindex(library, tmp_path):
    def after(action, **settings):
        with Library(library.settings.db, library.settings.url, workers=1, **settings) as own:
            action(own)
            (found,) = own.database.connection.request(
                "GET", f"/{own.database.songs.name}/_settings"
            ).values()
        return [int(found["settings"]["index"][f"number_of_{name}"]) for name in ("shards", "replicas")]

    (tmp_path / "a.abc").write_text(abc_tune("A"))
    assert after(lambda own: own.index(tmp_path), shards=2, replicas=2) == [2, 2]
    assert after(Library.reindex, shards=3) == [3, 2]
    assert after(Library.reindex, replicas=0) == [3, 0]
    assert titles(library) == ["A"]
