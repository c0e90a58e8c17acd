import pytest

from modulo7.query_translator import parse_condition, parse_sql, select_body, translate
from tests.query_translator.sample import SCHEMA

RESOLVED = {"ids": {"values": ["a"]}}
BY_ID = {"id": {"order": "asc"}}
BY_SCORE = {"_score": {"order": "desc"}}
BY_TITLE = {"title.folded": {"order": "asc", "missing": "_last"}}


def body(text):
    return select_body(parse_sql(text, SCHEMA), SCHEMA, lambda node: RESOLVED)


@pytest.mark.parametrize(
    ("where", "clause"),
    [
        ("num_voices > 2.5", {"range": {"num_voices": {"gte": 3}}}),
        ("num_voices < -0.5", {"range": {"num_voices": {"lte": -1}}}),
        ("num_voices in (2.5, 3)", {"terms": {"num_voices": [3]}}),
        (r"title like '%a*?\%\__＊'", {"wildcard": {"title.folded": {"value": r"*a\*\?%_?\*"}}}),
        ("tags contains 'a_*'", {"wildcard": {"tags.folded": {"value": r"*a_\**"}}}),
        ("melody contains C", RESOLVED),
        ("not similar to a", {"bool": {"must_not": [RESOLVED]}}),
    ],
)
def test_filters_add_no_score(where, clause):
    found = translate(parse_condition(where, SCHEMA), SCHEMA, lambda node: RESOLVED)
    assert found == {"bool": {"filter": [clause]}}


def test_similarity_is_the_whole_score():
    query = body("select * where similar to a and lyrics contains love")["query"]
    assert query == {"bool": {"must": [RESOLVED], "filter": [{"match_phrase": {"lyrics": "love"}}]}}


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("select *", BY_TITLE),
        ("select midi where similar to a", BY_SCORE),
        ("select * where lyrics contains love or tempo > 1", BY_SCORE),
        ("select * where lyrics not contains love", BY_TITLE),
        ("select * where similar to a order by tempo desc", {"tempo": {"order": "desc", "missing": "_last"}}),
    ],
)
def test_order(text, first):
    assert body(text)["sort"] == [first, BY_ID]


@pytest.mark.parametrize(
    ("text", "size", "start"),
    [("select *", None, None), ("select * limit 5 offset 2", 5, 2), ("select count(*) limit 5", 0, None)],
)
def test_size(text, size, start):
    assert (body(text).get("size"), body(text).get("from")) == (size, start)


def test_groups_include_null():
    composite = body("select key, count(*) group by key")["aggs"]["groups"]["composite"]
    assert composite["sources"] == [{"key": {"terms": {"field": "key", "missing_bucket": True}}}]
