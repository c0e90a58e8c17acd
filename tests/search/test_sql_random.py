"""Seeded random SQL on the real node, against the plain evaluation in Python."""

import pytest

from modulo7.query_translator import parse_sql
from modulo7.schema import installed_schema
from tests.conftest import scratch_library
from tests.query_translator.plain import RandomSql, answer, comparable, groups, matching
from tests.tunes import BOOK, CHORALE, ODE_TO_JOY, abc_tune, random_book, write_midi

SCHEMA = installed_schema()


@pytest.fixture(scope="module")
def songs(url, tmp_path_factory):
    """A library in which many songs lack many fields, and its documents."""
    folder = tmp_path_factory.mktemp("sparse")
    short = [abc_tune(title, "C4|", key) for title, key in [("One", "Gb"), ("ONE", "F#"), ("Öne 100%", "Am")]]
    (folder / "book.abc").write_text("\n".join([BOOK, *short, random_book(12)]), encoding="utf-8")
    (folder / "chorale.krn").write_text(CHORALE)
    for name, voices in {"ode": [ODE_TO_JOY], "one_note": [[60]], "two voices": [[60, 67], [48]]}.items():
        write_midi(folder / f"{name}.mid", *voices)
    with scratch_library(url) as library:
        assert not library.index(folder).failed
        rows = [hit["_source"] for hit in library._database.songs.scan({})]
        assert len(rows) == 24
        assert sum("power_index" not in row for row in rows) >= 4
        yield library, rows


@pytest.mark.parametrize("seed", range(3))
def test_songs_and_their_order(songs, seed):
    library, rows = songs
    chance, discerning = RandomSql(SCHEMA, rows, seed), 0
    for _ in range(100):
        query = chance.statement()
        select, found = parse_sql(query, SCHEMA), library.sql(query)
        assert [hit.id for hit in found] == [row["id"] for row in answer(select, rows)], query
        assert found.total == len(matching(select, rows)), query
        discerning += 0 < found.total < len(rows)
    assert discerning > 30


def test_every_field_negated_and_counted(songs):
    library, rows = songs
    chance = RandomSql(SCHEMA, rows)
    for field in chance.values:
        query = f"select count(*) where not {chance.test(field)}"
        assert library.sql(query).total == len(matching(parse_sql(query, SCHEMA), rows)), query


def test_every_field_grouped(songs):
    library, rows = songs
    chance = RandomSql(SCHEMA, rows)
    for field in (field for field in chance.values if not field.long):
        by = chance.random.choice([field.name, "count(*)"])
        direction = chance.random.choice(["asc", "desc"])
        query = f"select count(*) where {chance.condition(1)} group by {field.name} order by {by} {direction}"
        expected = groups(parse_sql(query, SCHEMA), rows)
        found = [(hit.fields[field.name], hit.fields["count"]) for hit in library.sql(query)]
        assert (dict(found), len(found)) == (expected, len(expected)), query
        keys = [count if by == "count(*)" else comparable(value) for value, count in found]
        known = sorted((key for key in keys if key is not None), reverse=direction == "desc")
        assert keys[: len(known)] == known, query
        cut = library.sql(f"{query} limit 2 offset 1")
        assert [hit.fields[field.name] for hit in cut] == [value for value, _ in found[1:3]], query


def test_groups_sort_without_case_or_accents(songs):
    titles = [hit.title for hit in songs[0].sql("select * group by title order by title")]
    assert titles == sorted(titles, key=comparable)
