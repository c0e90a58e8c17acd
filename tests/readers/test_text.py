import pytest

from modulo7.plugins.readers.text import decode

LONG = "X:1 T:The tune abc def|gab cde|\n" * 16_000
CASES = {
    "empty": ("", "ascii"),
    "short utf-8": ("Café", "utf-8"),
    "late utf-8": (f"{LONG}T:Café\n", "utf-8"),
    "late windows": (f"{LONG}T:Café\n", "cp1252"),
    "utf-8 mark": ("Café", "utf-8-sig"),
    "utf-16 mark": ("Café", "utf-16"),
    "utf-16 little": ("X:1\nT:Le café du matin\n", "utf-16-le"),
    "utf-16 big": ("X:1\nT:Le café du matin\n", "utf-16-be"),
    "utf-32 mark": ("Café", "utf-32"),
    "windows quotes": ("Don’t “stop” – café", "cp1252"),
    "copyright sign": ("© 1996 Foo", "latin-1"),
    "german": ("Für Elise", "latin-1"),
    "spanish": ("Canción de cuna", "latin-1"),
    "chinese": ("茉莉花", "gbk"),
    "japanese": ("荒城の月", "shift_jis"),
    "russian": ("Катюша", "cp1251"),
}


@pytest.mark.parametrize("case", CASES)
def test_text_comes_back_as_it_was_saved(case):
    text, encoding = CASES[case]
    assert decode(text.encode(encoding)) == text
