import pytest

from modulo7 import Library
from modulo7.errors import QueryError


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("select midi", ["Ode to Joy"]),
        ("select kern, midi where polyphonic is true", ["Evening Chorale"]),
        ("select * where satb and key = Gm", ["Evening Chorale"]),
        ("select abc where time_signature = 6/8 and tempo between 89 and 90", ["O'Neill's Lament"]),
        ("select midi where happiness index > 0.49 and powerindex > 0.35", ["Ode to Joy"]),
        ("select mp3 where powerindex > 0.61;", []),
    ],
)
def test_queries(tunes, query, titles):
    assert [hit.title for hit in tunes.sql(query)] == titles


def test_a_hit_has_its_features_unrounded(tunes, tunes_folder):
    (hit,) = tunes.sql("select midi")
    assert hit.path == str(tunes_folder / "Ode to Joy.MID")
    assert hit.fields["sadness_index"] == 2 / 14
    assert "composer" not in hit.fields


def test_from_names_any_database_and_suggests_the_nearest(tunes):
    name = tunes.settings.db
    with Library(db="unused", url=tunes.settings.url) as other:
        assert other.sql(f"select count(*) from {name.upper()}").total == 67
        with pytest.raises(QueryError, match=rf"(?s)Did you mean '{name}'.*\^\^\^"):
            other.sql(f"select * from {name}x")
