"""The ways of writing a swara. Each sees the whole text too, since a letter's meaning may depend on it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from modulo7.errors import UsageError, did_you_mean
from modulo7.music.raga import SWARAS

PAPER = "swarganga"
# Turns a match of a dialect's `note` into a swara, or into None if the text leaves that open.
Speller = Callable[[re.Match[str]], int | None]


@dataclass(frozen=True)
class Dialect:
    """One way of writing sargam.

    Attributes:
        name: What `--dialect` calls it.
        example: Low Ni, Re, Ga, tivra Ma, Dha, Ni and high Sa.
        note: Matches one swara with its marks.
        speller: Takes the whole text, and returns what reads its notes.
        likely: Whether to try it on a text when no dialect is named.
        holds: The signs that sustain a note, and for how long.
        kans: The signs that open and close grace notes.
        ignored: Matches signs that change no pitch.
        capitals_are_long: Whether a capital lasts twice as long as a small letter.
    """

    name: str
    example: str
    note: re.Pattern[str]
    speller: Callable[[str], Speller]
    likely: Callable[[str], bool] = lambda _: True
    holds: Mapping[str, int] = field(default_factory=lambda: {"-": 1, "ऽ": 1})
    kans: tuple[str, str] = ("(", ")")
    ignored: re.Pattern[str] = re.compile(r"[\s~]+|(?<=\S),|,(?!\S)")
    capitals_are_long: bool = False


_PLAIN = {letter: swara for swara, letter in enumerate(SWARAS)}
_USUAL = _PLAIN | {"s": 0, "p": 7}
_INVERTED = dict(zip("sRrGgmMpDdNn", range(12), strict=True))
_OCEAN = _USUAL | {"M": 5, "m": 6}
_SHUDDHA = {"s": 0, "r": 2, "g": 4, "m": 5, "p": 7, "d": 9, "n": 11}
_ALTERED = {"r": 1, "g": 3, "m": 6, "d": 8, "n": 10}


def has_usual_case(text: str) -> bool:
    """Whether Sa and Pa, which have one form each, are mostly capitals."""
    return text.count("S") + text.count("P") >= text.count("s") + text.count("p")


def _letters(
    name: str, example: str, letters: dict[str, int], form: str, *, telltale: str = "", **signs: object
) -> Dialect:
    """Declare a dialect whose `form` has % for the letter, and the groups `low` and `high` for marks.

    It is guessed only for text that has its `telltale`.
    """

    def spell(note: re.Match[str]) -> int:
        marks = note.groupdict("")
        up = len(marks.get("high", "")) + 2 * len(marks.get("highest", ""))
        return letters[note["letter"]] + 12 * (up - len(marks.get("low", "")))

    def is_likely(text: str) -> bool:
        fits_case = letters is _INVERTED or has_usual_case(text) or text.islower()
        return fits_case and bool(re.search(telltale, text))

    note = re.compile(form.replace("%", f"(?P<letter>[{''.join(letters)}])"))
    return Dialect(name, example, note, lambda _: spell, is_likely, **signs)  # type: ignore[arg-type]


QUALIFIERS = "komal|t(?:i|ee)vra|shudd?ha?|mandra|madhya|taa?r"
_SYLLABLE = re.compile(
    rf"(?P<before>(?:(?:{QUALIFIERS})[ -]+){{0,2}})(?P<low>['.,]?)(?P<line>_?)"
    r"(?P<name>saa?|r(?:ee?|i)|gaa?|maa?|paa?|dh?aa?|n(?:i|ee))"
    r"(?P<after> ?\((?:k|t|komal|t(?:i|ee)vra)\)|[#♯♭])?(?P<high>'?)",
    re.IGNORECASE,
)


def _syllables(text: str, *, cased: bool = False) -> Speller:
    names = {note["name"] for note in _SYLLABLE.finditer(text)}
    capitals_are_high = not all(map(str.isupper, names))
    # A high Ma comes with a high Ga or Pa; without them, the mark on Ma' means tivra.
    reaches_high_ma = bool(re.search("[gp]a'", text, re.IGNORECASE))

    def spell(note: re.Match[str]) -> int | None:
        name, before, after = note["name"], note["before"].lower(), (note["after"] or "").lower()
        letter = name[0].lower()
        marks_tivra = bool(letter == "m" and note["high"] and not reaches_high_ma)
        komal = "komal" in before or note["line"] or re.search("[k♭]", after)
        tivra = "vra" in before or re.search("[t#♯]", after) or marks_tivra
        if (komal and letter not in "rgdn") or (tivra and letter != "m"):
            return None
        by_case = cased and (name == "Ma" and "ma" in names if letter == "m" else name.islower())
        high = (
            (note["high"] and not marks_tivra)
            or re.search("taa?r", before)
            or (capitals_are_high and name.isupper())
        )
        octave = bool(high) - bool(note["low"] or "mandra" in before)
        return (_SHUDDHA | _ALTERED if komal or tivra or by_case else _SHUDDHA)[letter] + 12 * octave

    return spell


def _case_may_be_komal(text: str) -> bool:
    names = [note["name"] for note in _SYLLABLE.finditer(text)]
    return any(map(str.istitle, names[1:])) and not {"sa", "pa"} & set(names)


_DEVANAGARI = re.compile(
    "(?P<low>['.]?)(?P<letter>[सरगमपधन\u0929\u0931])"
    "(?P<marks>[ािीे\u0902\u093c\u0951\u0952\u0307\u0323\u0331\u0332]*)(?P<high>'?)"
)
_LATIN = dict(zip("सरगमपधन", "srgmpdn", strict=True))


def _devanagari(note: re.Match[str]) -> int | None:
    marks = unicodedata.normalize("NFD", note["letter"] + note["marks"])
    letter = _LATIN[marks[0]]
    komal, tivra = not {"\u0952", "\u0331", "\u0332"}.isdisjoint(marks), "\u0951" in marks
    if (komal and letter not in "rgdn") or (tivra and letter != "m"):
        return None
    high = note["high"] or {"\u0902", "\u0307"}.intersection(marks)
    low = note["low"] or {"\u093c", "\u0323"}.intersection(marks)
    return (_ALTERED if komal or tivra else _SHUDDHA)[letter] + 12 * (bool(high) - bool(low))


_CARNATIC = re.compile(
    r"(?P<low>(?<![\w'])[.'])?(?P<letter>[srgmpdn])(?P<digit>[123₁₂₃]?)(?P<mark>['.]?)", re.IGNORECASE
)
_VARIANTS = {"r": (1, 2, 3), "g": (2, 3, 4), "m": (5, 6), "d": (8, 9, 10), "n": (9, 10, 11)}


def _carnatic(text: str) -> Speller:
    stated = {
        (note["letter"].lower(), int(digit)) for note in _CARNATIC.finditer(text) if (digit := _digit(note))
    }

    def spell(note: re.Match[str]) -> int | None:
        letter, octave = (
            note["letter"].lower(),
            (note["mark"] == "'") - bool(note["low"] or note["mark"] == "."),
        )
        if letter not in _VARIANTS:
            return None if note["digit"] else _SHUDDHA[letter] + 12 * octave
        # A bare letter is the variant that the rest of the text uses, if that is only one.
        digits = [int(_digit(note))] if note["digit"] else [digit for of, digit in stated if of == letter]
        if len(digits) != 1 or digits[0] > len(_VARIANTS[letter]):
            return None
        return _VARIANTS[letter][digits[0] - 1] + 12 * octave

    return spell


def _digit(note: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", note["digit"])


_ALL = (
    _letters(PAPER, "'N R G M D N S'", _USUAL, "(?P<low>'{0,2})%(?P<high>'{0,2})"),
    _letters("tanarang", ",N R G M D N S'", _USUAL, "(?P<low>,{0,2})%(?P<high>'{0,2})"),
    _letters("ragakosh", "*N R G M D N S*", _USUAL, r"(?P<low>\*{0,2})%(?P<high>\*{0,2})"),
    _letters("dots", ".N R G M D N S.", _USUAL, r"(?P<low>\.{0,2})%(?P<high>[.']{0,2})"),
    _letters("dot-after", "N. R G M D N S'", _USUAL, r"%(?P<low>\.{0,2})(?P<high>'{0,2})"),
    _letters(
        "ome",
        "nl r g M d n su",
        _INVERTED,
        "%[iA]?(?:(?P<low>l)|(?P<high>u)|(?P<highest>U))?",
        telltale="[splu]",
        holds={"-": 1, "_": 1},
        kans=("<sup>", "</sup>"),
        ignored=re.compile(r"[\s,qweQWE@#$%^&!~`()]+"),
    ),
    _letters("korade", ".nrgMdn's", _INVERTED, r"(?P<low>\.{0,2})(?P<high>'{0,2})%"),
    _letters(
        "gitabitan",
        "n. r g M d n s'",
        _INVERTED,
        r"%(?P<low>\.{0,2})(?P<high>'{0,2})",
        kans=("^", "+"),
        ignored=re.compile(r"[\s,]+|-(?=[A-Za-z^])"),
    ),
    # Whatever is valid here is valid in the paper's notation, so this must be asked for.
    _letters("ocean", "NRGmDNS", _OCEAN, "%", telltale="(?!)"),
    Dialect("syllables", "'Ni Re Ga tivra Ma Dha Ni SA", _SYLLABLE, _syllables),
    Dialect(
        "cased-syllables",
        "'Ni Re Ga Ma# Dha Ni Sa'",
        _SYLLABLE,
        lambda text: _syllables(text, cased=True),
        _case_may_be_komal,
    ),
    Dialect(
        "devanagari", "ऩि रे ग म॑ ध नि सां", _DEVANAGARI, lambda _: _devanagari, holds=dict.fromkeys("-ऽS", 1)
    ),
    Dialect(
        "carnatic",
        "N3. R2 G3 M2 D2 N3 S'",
        _CARNATIC,
        _carnatic,
        lambda text: bool(re.search("[rgmdn][123₁₂₃]", text, re.IGNORECASE)),
        holds={",": 1, ";": 2},
        ignored=re.compile(r"[\s~-]+"),
        capitals_are_long=True,
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}
_ALIASES = {"paper": PAPER, "ome-swarlipi": "ome", "swarlipi": "ome", "ocean-of-ragas": "ocean"}
_CHOSEN: ContextVar[str | None] = ContextVar("dialect", default=None)


def dialect_named(name: str) -> Dialect:
    """Return a dialect by name, in any case."""
    plain = re.sub("[ _]+", "-", name.strip().lower())
    if found := DIALECTS.get(_ALIASES.get(plain, plain)):
        return found
    hint = did_you_mean(name, DIALECTS)
    raise UsageError(f"There is no dialect '{name[:40]}'.{hint} Choose from: {', '.join(DIALECTS)}.")


def chosen_dialect() -> str | None:
    """Return the name that `using_dialect` has put in force."""
    return _CHOSEN.get()


@contextmanager
def using_dialect(name: str | None) -> Iterator[None]:
    """Read all sargam in one dialect meanwhile, unless it names its own. None changes nothing."""
    token = _CHOSEN.set(dialect_named(name).name if name else _CHOSEN.get())
    try:
        yield
    finally:
        _CHOSEN.reset(token)
