import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7 import Song
from modulo7.plugins.features.language import identify_language, language


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Amazing grace, how sweet the sound, that saved a wretch like me", "en"),
        ("O HAUPT VOLL BLUT UND WUNDEN, VOLL SCHMERZ UND VOLLER HOHN", "de"),
        ("Et in terra pax hominibus bonae voluntatis. Laudamus te.", "la"),
        ("好一朵美丽的茉莉花，芬芳美丽满枝桠，又香又白人人夸", "zh"),
        ("さくら さくら やよいの空は 見わたす限り かすみか雲か", "ja"),
        ("सारे जहाँ से अच्छा हिन्दोस्ताँ हमारा, हम बुलबुलें हैं इसकी", "hi"),
        ("la la la " * 50, None),
        ("do re mi fa sol la si do, ti la so fa mi re do, ut re mi", None),
        ("sa re ga ma pa dha ni sa, tra-la-la, ooh yeah na na", None),
        ("I love you\n" * 30, None),
        ("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20", None),
    ],
)
def test_the_language_of_lyrics(text, code):
    assert language(Song(lyrics=text)) == code


@pytest.mark.parametrize(("stated", "code"), [("cy", "cy"), (" PT-br", "pt"), ("xx", None), ("Welsh", None)])
def test_a_stated_code_is_believed(stated, code):
    assert language(Song(lyrics="la la", metadata={"language": stated})) == code


@given(st.text())
def test_any_text_gets_a_code_or_none(text):
    code = identify_language(text)
    assert code is None or len(code) == 2


def test_jamendolyrics(shared):
    codes = {"English": "en", "French": "fr", "German": "de", "Spanish": "es"}
    songs = list(map(json.loads, (shared / "data/jamendolyrics/songs.jsonl").read_bytes().splitlines()))
    right = sum(identify_language(song["lyrics"]) == codes[song["language"]] for song in songs)
    assert right >= 0.98 * len(songs) > 0
