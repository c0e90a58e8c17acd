import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import QueryError
from modulo7.query_translator import parse_condition, parse_search, translate, walk
from modulo7.query_translator.size import MAX_CLAUSES, count_clauses
from modulo7.query_translator.tree import And, Words
from tests.query_translator.sample import SCHEMA


def words(text):
    return [node for node in walk(parse_search(text, SCHEMA)) if isinstance(node, Words)]


@pytest.mark.parametrize(
    ("typed", "sql"),
    [
        ("key:Gm", "key = G minor"),
        ("key:E flat minor", "key = Ebm"),
        ("composer:bach", "composer contains bach"),
        ("Composer:“j s bach”", "composer contains 'j s bach'"),
        ("num_voices:>3", "num_voices > 3"),
        ("tempo:<=90.5", "tempo <= 90.5"),
        ("tempo:90..120", "tempo between 90 and 120"),
        ("tempo:90..", "tempo >= 90"),
        ("polyphonic:true", "polyphonic"),
        ("-polyphonic:true", "polyphonic is not true"),
        ("source:ABC", "source = abc"),
        ("time_signature:6/8", "time_signature = 6/8"),
    ],
)
def test_filters_mean_what_sql_does(typed, sql):
    assert parse_search(typed, SCHEMA) == And((parse_condition(sql, SCHEMA),))


@pytest.mark.parametrize(
    ("typed", "loose", "exact"),
    [
        ("Psalm 23:4", ["Psalm"], ["23", "4"]),
        ('"sweet sound" how', ["how"], ["sweet sound"]),
        ('"sweet sound', ["sweet", "sound"], []),
        ("key:purple tempo:1..2..3", ["key", "purple", "tempo"], ["1", "2", "3"]),
        ('note:"a b"', ["note"], ["a b"]),
        ("rock & roll -rock-a-bye", ["rock", "roll"], ["rock a bye"]),
        ("O'Neill's 1,000 a* OR (b)", ["O'Neill's", "a", "OR", "b"], ["1,000"]),
        ("月亮，代表 नजरिया", ["नजरिया"], ["月亮", "代表"]),
    ],
)
def test_everything_else_is_words(typed, loose, exact):
    assert [node.text for node in words(typed) if node.forgiving] == loose
    assert [node.text for node in words(typed) if not node.forgiving] == exact


@pytest.mark.parametrize("typed", ["", "  ", '- "" ?! -"*"'])
def test_no_words_match_everything(typed):
    assert parse_search(typed, SCHEMA) == And(())


@pytest.mark.parametrize("count", [10, 60, 150, 3000])
def test_a_pasted_text_fits_the_clause_limit_and_loses_no_word(count):
    text = " ".join(f"w{number}" for number in range(count))
    assert count_clauses(parse_search(text, SCHEMA)) <= MAX_CLAUSES
    assert " ".join(node.text for node in words(text)) == text


def test_too_many_filters_are_refused():
    with pytest.raises(QueryError, match="too many conditions"):
        parse_search("key:C " * 300, SCHEMA)


@given(
    st.lists(
        st.sampled_from(["key:", "tempo:", "title:", '"', "-", " ", "..", ">", "1", "\udcff"]) | st.text()
    )
)
def test_no_text_is_a_syntax_error(pieces):
    clause = translate(parse_search("".join(pieces), SCHEMA), SCHEMA, None)
    assert json.loads(json.dumps(clause, ensure_ascii=False, allow_nan=False).encode()) == clause
