from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import QueryError
from modulo7.limits import MAX_QUERY_NESTING
from modulo7.query_translator import fields_used, parse_condition, parse_sql
from modulo7.query_translator.tree import And, MelodyContains, Not, OneOf, Order, Range, Select, SimilarTo
from tests.query_translator.plain import RandomSql, answer, quote
from tests.query_translator.sample import ROWS, SCHEMA

field = SCHEMA.find


def above(name, bound):
    return Range(field(name), bound, None, False)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("powerindex > 0.61", above("power_index", 0.61)),
        (
            "sadnessindex > 0.15 and scale = minor",
            And((above("sadness_index", 0.15), OneOf(field("scale"), ("minor",)))),
        ),
        (
            "happiness index > 0.11 and scale = major",
            And((above("happiness_index", 0.11), OneOf(field("scale"), ("major",)))),
        ),
    ],
)
def test_the_thesis_queries_parse_as_printed(where, expected):
    select = parse_sql(f"select mp3 from default_database where {where};", SCHEMA)
    assert select == Select(("mp3",), database="default_database", where=expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("select *", Select()),
        ("\ufeffSELECT\tMIDI ,\u00a0Music XML,midi\r\n;\n", Select(("midi", "musicxml"))),
        ("select count( * ) from 'my-tunes'", Select(count=True, database="my-tunes")),
        ("select lyrics limit 0 offset 3", Select(("lyrics",), limit=0, offset=3)),
        (
            "select * order by max range desc, name",
            Select(order_by=(Order(field("max_range"), True), Order(field("title")))),
        ),
        (
            "select source, count(*) group by source order by count(*) desc",
            Select(count=True, group_by=field("source"), order_by=(Order(None, True),)),
        ),
    ],
)
def test_statements(text, expected):
    assert parse_sql(text, SCHEMA) == expected


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("key = F#m", "etude reel"),
        ("key = Gb minor and tempo <= 120", "reel"),
        ("key in (A# major, GMajor)", "grace psalm2"),
        ("time_signature = 6/8", "trace"),
        ("title = ETUDE", "etude"),
        ("title = 'o''neill''s reel'", "reel"),
        ("title = ‘O’Neill’s Reel’", "reel"),
        ('title = "O\'Neill\'s Reel" or "file name" = “BWV66_6.krn”', "chorale reel"),
        ("title like '%\\%%'", "odd"),
        ("title like 'tr_ce' or title like 'grace*'", "trace"),
        ("composer contains 's bach'", "chorale"),
        ("composer not contains bach", "etude"),
        ("tags contains ol", "grace reel"),
        ("tags != folk", "land"),
        ("polyphonic", "chorale etude land"),
        ("not polyphonic", "grace"),
        ("not not not polyphonic", "grace"),
        ("source = abc and polyphonic is not true", "grace reel"),
        ("source = abc and polyphonic is null", "reel"),
        ("num_voices > 2.5", "chorale reel"),
        ("tempo not between 90 and 120", "etude odd"),
        ("tempo not in (0, 9e1)", "etude reel"),
        ("tempo <> 120 && tempo ≥ −0", "etude grace odd"),
        ("not (tempo > 100 or num_voices > 3)", "grace odd"),
        ("not (tempo > 100 and num_voices < 4)", "chorale grace odd"),
        ("source = kern or source = abc and tempo = 90", "chorale grace"),
        ("interval between strongest pitches between 1 and 2 || id = moon", "moon"),
    ],
)
def test_meaning(where, ids):
    assert (
        sorted(row["id"] for row in answer(parse_sql(f"select * where {where}", SCHEMA), ROWS)) == ids.split()
    )


def test_melodies_and_similar_songs_remember_their_place():
    text = 'where\tmelody not contains "\'N R G" and similar to a1 by Ukkonen'
    melody, similar = parse_condition(text, SCHEMA).parts
    assert (melody, similar) == (Not(MelodyContains("'N R G")), SimilarTo("a1", "ukkonen"))
    assert [text[slice(*node.span)] for node in (melody.part, similar)] == ['"\'N R G"', "a1 by Ukkonen"]


def test_fields_used():
    select = parse_sql("select * where not (tempo > 1 or key is null) order by title", SCHEMA)
    assert {used.name for used in fields_used(select)} == {"tempo", "key", "title"}


STATEMENT_MISTAKES = [
    ("", "", "Expected 'select'"),
    ("selct *", "selct", "mean 'select'"),
    ("select mdi", "mdi", "mean 'midi'"),
    ("select midi form x", "form", "mean 'from'"),
    ("select key, count(*)", "key", "group by key"),
    ("select * from where tempo > 1", "where", "database"),
    ("select * group by lyrics", "lyrics", "cannot be grouped"),
    ("select * order by count(*)", "count(*)", "group by"),
    ("select * group by key order by tempo", "tempo", "key or count(*)"),
    ("select * limit -1", "-1", "whole number"),
    ("select * limit 99999999999", "99999999999", "whole number"),
    ("select *; select *", "select", "one statement"),
]
CONDITION_MISTAKES = [
    ("temp > 3", "temp", "mean 'tempo'"),
    ("average pitch duraton > 3", "average pitch duraton", "mean 'average_pitch_duration'"),
    ("title lik 'x'", "lik", "mean 'like'"),
    ("tempo", "", "an operator"),
    ("tempo > nan", "nan", "a number"),
    ("tempo > 1e999", "1e999", "between -1e15 and 1e15"),
    ("tempo > 100 limt 5", "limt", "mean 'limit'"),
    ("tempo = null", "null", "tempo is null"),
    ("tempo is true", "true", "never true or false"),
    ("tempo like '1%'", "like", "does not apply"),
    ("tempo between 1 or 2", "or", "Expected 'and'"),
    ("tempo in ()", ")", "a value"),
    ("key = Bb majr", "Bb majr", "mean 'Bb major'"),
    ("key > C", ">", "does not apply"),
    ("scale = minr", "minr", "mean 'minor'"),
    ("scale is minor", "minor", "use ="),
    ("source = mid", "mid", "mean 'midi'"),
    ("polyphonic = 3", "3", "true or false"),
    ("title = Amazing Grace", "Grace", "needs quotes"),
    ("title = 'it''s", "'it''s", "never closed"),
    ("title = '\udcff'", "\udcff", "UTF-8"),
    ("lyrics = love", "=", "Expected contains"),
    ("lyrics contains '?'", "'?'", "a word"),
    ("tonal histogram is null", "tonal histogram", "vector"),
    ("melody like 'C'", "melody", "melody contains"),
    ("(tempo > 3", "", "')'"),
    ("tempo > 3)", ")", "the end"),
    ("title like '%a_______'", "'%a_______'", "at most 6"),
    ("(" * 5000, "(", "nest at most"),
    ("tempo > 1 or " * 200 + "key = C", "key = C", "too many conditions"),
    (" " * 20_000 + "x", "x", "limit is 20,000"),
]


@pytest.mark.parametrize(
    ("parse", "text", "underlined", "said"),
    [(parse_sql, *case) for case in STATEMENT_MISTAKES]
    + [(parse_condition, *case) for case in CONDITION_MISTAKES],
    ids=lambda value: ascii(value[:30]) if isinstance(value, str) else "",
)
def test_mistakes(parse, text, underlined, said):
    with pytest.raises(QueryError) as caught:
        parse(text, SCHEMA)
    assert text[slice(*caught.value.span)] == underlined
    assert said in caught.value.reason


@pytest.mark.parametrize(
    "text",
    [
        "not not (" * MAX_QUERY_NESTING + "polyphonic" + ")" * MAX_QUERY_NESTING,
        "not " * 4000 + "polyphonic",
    ],
    ids=["parentheses", "nots"],
)
def test_depth_within_the_limit(text):
    assert parse_condition(text, SCHEMA) == OneOf(field("polyphonic"), (True,))


@given(st.text("ab'\"‘’“”()%\\;, \t\n", max_size=60))
def test_any_text_can_be_quoted(text):
    assert parse_condition(f"title = {quote(text)}", SCHEMA) == OneOf(field("title"), (text,))


@given(st.integers(), st.integers(0, 200), st.integers(0, 8), st.text("(),'’=*;1 nİſ\x00", max_size=3))
def test_a_damaged_statement_parses_or_gets_an_underlined_error(seed, at, cut, insert):
    text = RandomSql(SCHEMA, ROWS, seed).statement()
    assert parse_sql(text, SCHEMA).where
    damaged = text[:at] + insert + text[at + cut :]
    try:
        parse_sql(damaged, SCHEMA)
    except QueryError as error:
        start, end = error.span
        assert 0 <= start < end <= len(damaged) + 1


def test_threads_share_a_grammar():
    texts = [f"select * where tempo > {number}" for number in range(300)]
    with ThreadPoolExecutor(8) as pool:
        selects = list(pool.map(lambda text: parse_sql(text, SCHEMA), texts))
    assert [select.where.low for select in selects] == list(range(300))


def test_the_manuals_examples_parse():
    manual = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
    examples = manual.split("```sql\n")[1].split("```")[0].splitlines()
    assert examples
    assert all(parse_sql(example, SCHEMA).where for example in examples)
