import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modulo7.music.raga_catalogue import THAATS, catalogue
from modulo7.music.raga_names import canonical_name, name_key, nearest_name


def test_there_are_over_a_hundred_ragas_and_no_two_share_a_name():
    assert len({name_key(raga.name) for raga in catalogue()}) == len(catalogue()) > 100


@pytest.mark.parametrize("raga", catalogue(), ids=lambda raga: raga.name)
def test_a_raga_agrees_with_itself(raga):
    assert {raga.vadi, raga.samvadi} <= {swara % 12 for swara in raga.aroha + raga.avaroha}
    assert raga.aroha[0] < raga.aroha[-1]
    assert raga.avaroha[0] > raga.avaroha[-1]
    assert raga.thaat in (*THAATS, None)
    assert set(raga.prahar) <= set(range(1, 9))
    assert len(raga.pakad) >= 3
    assert {canonical_name(name) for name in (raga.name, *raga.aliases)} == {raga.name}


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Bageshri", "Bageshree"),
        ("bhupali", "Bhoopali"),
        ("Raag  Yaman", "Yaman"),
        ("SOHINI", "Sohni"),
        ("राग भैरवी", "Bhairavi"),
        ("मालकौंस", "Malkauns"),
        ("Bhīmpalāsī", "Bhimpalasi"),
        ("Mian-ki-Todi", "Todi"),
        ("Darbari Kanhra", "Darbari Kanada"),
        ("raga  mahua kalyan", "Mahua Kalyan"),
        ("Amanda", "Amanda"),
    ],
)
def test_names_match_across_spellings(typed, name):
    assert canonical_name(typed) == name
    assert name_key(typed) == name_key(name)


def test_a_misspelling_has_a_nearest_name():
    assert (nearest_name("Malkuans"), nearest_name("qqqq")) == ("Malkauns", None)


@settings(derandomize=True, max_examples=200)
@given(st.text(max_size=20))
def test_a_tidied_name_keeps_its_key(name):
    assert name_key(canonical_name(name)) == name_key(name)
