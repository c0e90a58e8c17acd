"""A file as people really save it gives the same song as a clean one."""

from unicodedata import normalize

import pytest

import modulo7
from modulo7.errors import ReadError
from modulo7.plugins.reading import choose_reader
from modulo7.songs import describe
from tests.readers import samples
from tests.readers.samples import FILES, TEMPLATES, WORDS

ENCODINGS = [
    *(("french", name) for name in ("latin-1", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
    ("quoted", "cp1252"),
    ("german", "latin-1"),
    ("japanese", "shift_jis"),
    ("japanese", "euc-jp"),
    ("chinese", "gbk"),
    ("russian", "cp1251"),
    ("russian", "koi8-r"),
]
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 4),
    "no final newline": str.rstrip,
    "blank lines around": lambda text: f"\n \n{text}\n\n",
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "indented": lambda text: text.replace("\n", "\n  "),
    "title rows": lambda text: f"Songs of the valley\nCollected in 1998\n\n{text}",
    "a space for a tab": lambda text: text.replace("\t", " "),
    "aligned with spaces": str.expandtabs,
    "decomposed accents": lambda text: normalize("NFD", text),
    "dos end of file": lambda text: f"{text}\x1a",
}
# What lies between a short title and the end of a real score.
PADDING = {
    ".abc": ("w:", "GAB cde|dBG A2B|\n" * 300 + "w:"),
    ".krn": ("=3", "4G\t8.ccL\t.\t.\n.\t16b-J\t.\t.\n" * 300 + "=3"),
    ".musicxml": (
        "</part>",
        "<measure><note><rest/><duration>3</duration></note></measure>\n" * 300 + "</part>",
    ),
}


def read(folder, name, data):
    (folder / name).write_bytes(data)
    (song,) = modulo7.read(folder / name)
    return {fact: value for fact, value in describe(song).items() if fact != "path"}


def assert_has_words(song, language):
    title, composer, *verses = WORDS[language]
    assert song["title"] == title
    assert composer in (song["fields"].get("composer"), song["metadata"].get("artist"))
    assert [line.split()[0] for line in song["lyrics"].split("\n") if line] == verses
    assert not song["damage"]


@pytest.mark.parametrize("suffix", FILES)
def test_a_clean_file_is_read_whatever_the_case_of_its_suffix(tmp_path, suffix):
    song = read(tmp_path, f"SONG{suffix.upper()}", FILES[suffix])
    assert song["voices"][0]["pitches"] == samples.PITCHES
    assert_has_words(song, "french")


@pytest.mark.parametrize("suffix", TEMPLATES)
@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize(("language", "encoding"), ENCODINGS)
def test_a_score_in_any_encoding(tmp_path, suffix, is_long, language, encoding):
    text = samples.text(suffix, language).replace(*PADDING[suffix], int(is_long))
    assert_has_words(read(tmp_path, f"song{suffix}", text.encode(encoding)), language)


@pytest.mark.parametrize(("language", "encoding"), [pair for pair in ENCODINGS if "utf" not in pair[1]])
def test_karaoke_in_any_encoding(tmp_path, language, encoding):
    assert_has_words(read(tmp_path, "song.kar", samples.midi(language, encoding)), language)


@pytest.mark.parametrize("suffix", TEMPLATES)
@pytest.mark.parametrize("form", FORMS)
def test_layout_changes_nothing(tmp_path, suffix, form):
    saved = FORMS[form](samples.text(suffix)).encode()
    assert read(tmp_path, f"song{suffix}", saved) == read(tmp_path, f"song{suffix}", FILES[suffix])


@pytest.mark.parametrize("suffix", TEMPLATES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_score_saved_as_txt_is_still_a_score(tmp_path, suffix, encoding):
    song = read(tmp_path, "song.txt", samples.text(suffix).encode(encoding))
    assert song == read(tmp_path, f"song{suffix}", FILES[suffix])


@pytest.mark.parametrize("words", ["K: Baby, don't go\nX: I have to\n", "K:\nA line | another\n"])
def test_singers_initials_are_not_abc_fields(tmp_path, words):
    (tmp_path / "duet.txt").write_text(words)
    reader = choose_reader(tmp_path / "duet.txt")
    assert reader is None or reader.source == "lyrics"


@pytest.mark.parametrize(("real", "given"), [(".mid", ".xml"), (".mid", ".txt"), (".mxl", ".xml")])
def test_a_shared_suffix_goes_by_content(tmp_path, real, given):
    assert read(tmp_path, f"song{given}", FILES[real]) == read(tmp_path, f"song{real}", FILES[real])


@pytest.mark.parametrize(
    ("real", "given", "cause"),
    [
        (".musicxml", ".mid", "not a MIDI file"),
        (".mid", ".mxl", "not XML"),
        (".abc", ".krn", "not Humdrum"),
        (".krn", ".abc", "no ABC tune"),
    ],
)
def test_another_formats_suffix_is_refused_with_the_cause(tmp_path, real, given, cause):
    with pytest.raises(ReadError, match=cause):
        read(tmp_path, f"song{given}", FILES[real])
