import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from modulo7.errors import PluginError
from modulo7.plugins import Reader
from modulo7.plugins.registry import Registry
from tests.tunes import abc_tune

EXAMPLE = Path(__file__).parents[2] / "examples" / "modulo7-example"


@pytest.fixture(scope="module")
def with_example(tmp_path_factory):
    """The environment in which the example is installed."""
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, EXAMPLE], check=True)
    return {"PYTHONPATH": str(site), "MODULO7_WORKERS": "1"}


def test_the_example_meets_the_contract(with_example):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", EXAMPLE]
    subprocess.run(command, env=os.environ | with_example, check=True)


def test_the_example_joins_an_existing_database(cli, library, with_example, tmp_path):
    def run(*arguments):
        return cli(*arguments, "--format", "json", on=library, env=with_example)

    def hits(*arguments):
        done = run(*arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["hits"]

    (folder := tmp_path / "old").mkdir()
    tunes = {"Up": "CDEF|GABc|", "Down": "cBAG|FEDC|", "Leap": "CEGc|GEC2|"}
    (folder / "book.abc").write_text("".join(abc_tune(*tune) for tune in tunes.items()))
    library.index(folder)
    shutil.rmtree(folder)

    for query in [
        ("sql", "select * where ending = rising"),
        ("sql", "select * order by ending"),
        ("sql", "select count(*) group by ending"),
        ("search", "ending:rising"),
        ("melody", "C4 D4 E4", "--where", "not ending = level"),
    ]:
        done = run(*query)
        assert (done.returncode, done.stdout) == (1, ""), done.stderr
        assert "'ending' is not yet filled" in done.stderr
        assert "modulo7 reindex" in done.stderr
    assert [hit["title"] for hit in hits("search", "leap")] == ["Leap"]

    assert json.loads(run("reindex").stdout) == {"songs": 3, "filled": ["ending"]}
    groups = [hit["fields"] for hit in hits("sql", "select count(*) group by ending")]
    assert groups == [{"ending": "falling", "count": 2}, {"ending": "rising", "count": 1}]

    assert run("index", EXAMPLE / "round.keys").returncode == 0
    (song,) = hits("sql", "select keys where ending = rising")
    assert hits("melody", "42 44 46 42 46 47", "--notation", "piano_keys")[0]["id"] == song["id"]
    # The round moves by 2, -4, 4 and 1 semitones, and the scale by 2 and 1.
    best = hits("similar", song["id"], "--by", "shared_intervals")[0]
    assert (best["title"], best["score"]) == ("Up", 0.5)


@pytest.mark.parametrize(
    ("code", "command", "cause"),
    [
        ("import missing_module", ["inspect", "a.abc", "b.abc"], "missing_module"),
        ("def (", ["index", "."], "SyntaxError"),
        ("raise SystemExit(0)", ["reindex"], "SystemExit"),
        ("PLUGINS = [7]", ["sql", "select *"], "gives 7"),
    ],
)
def test_a_plugin_that_fails_to_load_is_one_clear_error(cli, library, tmp_path, code, command, cause):
    (tmp_path / "broken.py").write_text(code)
    (info := tmp_path / "broken-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[modulo7.plugins]\nbroken = broken:PLUGINS\n")
    done = cli(*command, on=library, env={"PYTHONPATH": str(tmp_path)}, cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith("Error: The plugin 'broken'")
    assert cause in line


@pytest.mark.parametrize("suffixes", [".tab", ("tab",), (".TAB",)])
def test_suffixes_that_could_never_match_are_refused(suffixes):
    with pytest.raises(PluginError, match="suffixes"):
        Registry.of([Reader("tab", suffixes, list)])
