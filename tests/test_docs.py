"""The manual's examples run, its commands exist, and its links lead somewhere."""

import re
import shlex
import tomllib
from contextlib import chdir
from itertools import takewhile
from pathlib import Path

import click
import pytest
import soundfile
from click.testing import CliRunner

from benchmarks.engraving import by_verovio, on_paper
from modulo7.cli import modulo7
from tests.conftest import scratch_library
from tests.instruments import RATE, line
from tests.tunes import BOOK, ODE_TO_JOY, abc_tune, write_midi

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
READ_ONLY = (
    *("compare", "duplicates", "fields", "inspect", "melody", "search", "similar", "sql", "translate"),
    *("raga check", "raga identify", "raga list", "raga show", "raga similar"),
)
# Examples with these words are parsed but not run. The tests named run them.
NOT_RUN = {
    "a neural model: tests/lyrics, tests/ragas": ("--meaning", "--by lyrics", "sentiment", "--by bilstm"),
    "the example plugin: tests/plugins": ("group by ending", "piano_keys", "shared_intervals"),
}


def blocks(*languages):
    return [
        (page, code)
        for page, text in PAGES.items()
        for language, code in FENCE.findall(text)
        if language in languages
    ]


def prose(page):
    return FENCE.sub("", PAGES[page])


def runs(example):
    return not any(word in example for words in NOT_RUN.values() for word in words)


def arguments(example):
    """What the shell would pass, without comments and redirections."""
    return list(
        takewhile(lambda word: word not in ("<", ">", "|", "&"), shlex.split(example.partition("  # ")[0]))
    )


def command_of(words):
    """The command that the first words name, and the other words."""
    command = modulo7
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    return command, words


TYPED = sorted(
    {
        example
        for _, code in blocks("", "sh", "console")
        for example in re.findall(r"^(?:\$ |docker compose run --rm )?modulo7 (.+)", code, re.M)
    }
)
MENTIONED = sorted({found for page in PAGES for found in re.findall(r"`modulo7 ([^`]+)`", prose(page))})
STATEMENTS = [one for _, code in blocks("sql") for one in re.findall(r"^select .+", code, re.M)]


def write_named_files(folder):
    """Write the files that the examples name. Those that the manual prints are taken from it."""
    printed = {language: dict(blocks(language)) for language in ("csv", "text")}
    plugin = next(code for page, code in blocks("python") if page == "docs/plugins.md")
    texts = {
        "book.abc": BOOK,
        "tune.abc": abc_tune("Running", "CDEC|CDEC|EFG2|EFG2|\nW:The river is running down to the sea"),
        "reels/kesh.abc": abc_tune("Kesh", "GAGB|ABAd|edge|dBAG|", "G"),
        "catalogue.csv": printed["csv"]["docs/catalogues.md"],
        "yaman.txt": printed["text"]["docs/sargam.md"],
        "my_package.py": plugin,
        "tests/samples/.keep": "",
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    write_midi(folder / "alap.mid", ODE_TO_JOY)
    return [folder / name for name in ("book.abc", "tune.abc", "reels", "yaman.txt", "alap.mid")]


@pytest.fixture(scope="module")
def collection(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    music = write_named_files(folder)
    with scratch_library(url) as library:
        assert not library.index(music, metadata=folder / "catalogue.csv").failed
        for name in ("hum.wav", "alap.wav", "take.mp3"):
            soundfile.write(folder / name, line(ODE_TO_JOY[1:12]), RATE)
        on_paper(by_verovio(abc_tune("Bells", "EEE2|EEE2|EGCD|E4|]"))).save(folder / "jingle-bells.png")
        yield library, folder


@pytest.fixture
def library(collection, monkeypatch):
    """The reader's library: the default one, with its files in the working folder."""
    library, folder = collection
    monkeypatch.setenv("MODULO7_DB", library.settings.db)
    monkeypatch.setenv("MODULO7_URL", library.settings.url)
    monkeypatch.syspath_prepend(folder)
    with chdir(folder):
        yield library


def test_each_kind_of_example_is_found():
    assert min(map(len, (blocks("python"), TYPED, MENTIONED, STATEMENTS))) > 5


@pytest.mark.parametrize(("page", "code"), blocks("python"), ids=[page for page, _ in blocks("python")])
def test_python_examples_run(library, capsys, page, code):
    exec(compile(code, page, "exec"), {"library": library})
    assert bool(capsys.readouterr().out) == ("print(" in code)


@pytest.mark.parametrize("statement", list(filter(runs, STATEMENTS)))
def test_statements_run(library, statement):
    assert library.sql(statement.replace("default_database", library.settings.db)).exhaustive


@pytest.mark.parametrize("example", TYPED + MENTIONED)
def test_commands_and_options_exist(example):
    command, words = command_of(arguments(re.sub(r"[][]", "", example)))
    known = {name for one in command.params for name in one.opts + one.secondary_opts}
    assert {word for word in words if re.fullmatch(r"--[a-z-]+|-[a-z]", word)} <= known | {"--help"}


@pytest.mark.parametrize("example", [one for one in TYPED if one.startswith(READ_ONLY) and runs(one)])
def test_queries_run(library, example):
    done = CliRunner().invoke(modulo7, arguments(example), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    assert done.output


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = ((ROOT / page).parent / name).resolve() if name else ROOT / page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target.relative_to(ROOT.resolve()).as_posix()), anchor


@pytest.mark.parametrize("page", [page for page in PAGES if page.startswith("docs/")])
def test_the_readme_lists_the_page(page):
    assert f"]({page})" in PAGES["README.md"]


def test_the_picture_has_the_layers_that_are_enforced():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    picture = dict(blocks("text"))["docs/contributing.md"]
    drawn = re.findall(r"^│ (\S.*?) +│", picture, re.M)
    assert drawn == project["tool"]["importlinter"]["contracts"][0]["layers"]
