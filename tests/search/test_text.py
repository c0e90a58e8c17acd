import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("FRERE jacques", ["Frère Jacques"]),
        ("twinkel", ["Twinkle, Twinkle"]),
        ("dvorak lament", ["O'Neill's Lament"]),
        ("oneills", ["O'Neill's Lament"]),
        ("bach chorale key:Gm", ["Evening Chorale"]),
        ("bach key:G", []),
        ("bwv 999", ["Evening Chorale"]),
        ('"how I wonder"', ["Twinkle, Twinkle"]),
        ('"wonder I how"', []),
        ('"how I wonder', ["Twinkle, Twinkle"]),
        ("source:midi", ["Ode to Joy"]),
        ("key:Gbm", ["O'Neill's Lament"]),
        ("num_voices:>3", ["Evening Chorale"]),
        ("psalm 24", []),
    ],
)
def test_the_search_box(tunes, text, titles):
    assert [hit.title for hit in tunes.search(text)] == titles


def test_the_total_counts_past_the_limit(tunes):
    found = tunes.search("walk", limit=3)
    assert (len(found), found.total) == (3, 60)


@given(st.text(st.sampled_from('ab: "\\*?-()[]{}~^/é月.,<>=!&|') | st.characters(), max_size=30))
def test_no_text_is_an_error(tunes, text):
    assert 0 <= tunes.search(text).total <= 67
