import json
import os
import select
import sys
import threading
import time
from contextlib import contextmanager
from subprocess import Popen

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.query_translator.completion import Suggester
from modulo7.query_translator.script import split_statements
from modulo7.schema import installed_schema
from tests.cluster.fake import fake_server

SUGGESTER = Suggester(installed_schema(), ["melody", "ukkonen"], lambda: ["demo", "folk"])


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("SEL", ["select"]),
        ("select abc, mi", ["midi"]),
        ("select * f", ["from"]),
        ("select * from ", ["demo", "folk"]),
        ("select * where not (power_i", ["power_index"]),
        ("select * where power index b", ["between"]),
        ("select * where tempo between 1 ", ["and"]),
        ("select * where tempo between 1 and ", []),
        ("select * where tempo between 1 and 2 and happ", ["happiness_index"]),
        ("select * where scale=min", ["minor"]),
        ("select * where source in (abc, ke", ["kern"]),
        ("select * where key = f#", ["F# major", "F# minor"]),
        ("select * where satb is not ", ["true", "false", "null"]),
        ("select * where similar to 'x' by ", ["melody", "ukkonen"]),
        ("select * where title = 'from ", []),
        ("select * where title = 'from' o", ["or", "order by"]),
        ("select * group by key order by count", ["count(*)"]),
        ("select * order by lyrics", ["lyrics_model"]),
        ("select * order by tempo d", ["desc"]),
        ("select *; q", ["quit"]),
    ],
)
def test_completion_follows_the_context(typed, words):
    found = SUGGESTER.suggest(typed)[1]
    assert found[: len(words)] == words
    assert bool(found) == bool(words)


@given(
    st.lists(
        st.sampled_from(
            [
                "select",
                "where",
                "order",
                "by",
                "key",
                "=",
                "(",
                ")",
                ",",
                ";",
                "'",
                "--",
                "not",
                "in",
                "is",
                "and",
                "melody",
                "\n",
            ]
        )
    )
)
def test_any_text_can_be_completed_and_split(words):
    text = " ".join(words)
    assert text.endswith(SUGGESTER.suggest(text)[0])
    assert all(map(str.strip, split_statements(text)))


@pytest.mark.parametrize(
    ("script", "statements"),
    [
        ("select *; select midi;;", ["select *", "select midi"]),
        ("select *\nselct abc\rselect midi", ["select *", "selct abc", "select midi"]),
        ("select *\nwhere satb and\npolyphonic", ["select *\nwhere satb and\npolyphonic"]),
        ("select * where tempo\n> 3;", ["select * where tempo\n> 3"]),
        ("select * where title = 'a; -- b' -- it's; so", ["select * where title = 'a; -- b'"]),
        ("/* not\nselect abc; */ select midi", ["select midi"]),
        ("select 'a\nselect 'b'", ["select 'a", "select 'b'"]),
    ],
)
def test_splitting(script, statements):
    assert split_statements(script) == statements


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_script(cli, tunes, tmp_path, encoding):
    script = "-- Où est Frère Jacques?\r\nselect *\r\nwhere title = 'Frère Jacques';\r\nselect midi\r\n"
    (tmp_path / "a.sql").write_bytes(script.encode(encoding))
    with (tmp_path / "a.sql").open() as file:
        done = cli("sql", "--format", "csv", on=tunes, stdin=file)
    assert done.returncode == 0
    assert ",Frère Jacques," in done.stdout
    assert ",Ode to Joy," in done.stdout


def test_a_script_carries_on_past_a_mistake(cli, tunes):
    script = "select * where temp > 1\nselect count(*)\nexit\nselect midi"
    done = cli("sql", "--format", "json", on=tunes, input=script)
    assert (done.returncode, json.loads(done.stdout)["total"]) == (2, 67)
    assert "Did you mean 'tempo'?" in done.stderr


@contextmanager
def terminal(home, db, url):
    """Run the prompt on a real terminal. Yield `press(keys, *expected)` and the process."""
    ours, theirs = pytest.importorskip("pty").openpty()
    settings = {"MODULO7_HOME": str(home), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    # A test run in the background would pass on its deafness to Ctrl-C.
    start = (
        "import os, signal; os.login_tty(0); signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from modulo7.cli import main; main()"
    )
    command = [sys.executable, "-c", start, "sql", "--db", db, "--url", url]
    process = Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | settings)

    def press(keys, *expected):
        os.write(ours, keys.encode())
        seen, deadline = b"", time.monotonic() + 30
        for text in expected:
            while text.encode() not in seen:
                assert time.monotonic() < deadline, (text, seen)
                seen += os.read(ours, 65536) if select.select([ours], [], [], 0.1)[0] else b""
            assert b"Traceback" not in seen
            seen = seen.partition(text.encode())[2]

    try:
        yield press, process
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


# Each new prompt turns bracketed paste on.
READY = "\x1b[?2004h"


def test_a_session_at_a_terminal(tunes, tmp_path):
    place = (tmp_path, tunes.settings.db, tunes.settings.url)
    with terminal(*place) as (press, process):
        press("", READY)
        press("select * where temp > 1\r", "Did you mean 'tempo'?", READY)
        press("half a line\x03", READY)
        press("help\r", "Tab completes", READY)
        press(f"select midi from {tunes.settings.db[:-4]}\t", "from", tunes.settings.db[-4:])
        press("\r", "Ode to Joy", READY)
        press("\x04")
        assert process.wait(30) == 0
    assert f"+select midi from {tunes.settings.db}\n" in (tmp_path / "sql_history").read_text()
    with terminal(*place) as (press, process):
        press("", READY)
        press("\x1b[A", "select midi")
        press("\r", "Ode to Joy", READY)
        press("QUIT;\r")
        assert process.wait(30) == 0


def test_ctrl_c_cancels_a_running_query(tmp_path):
    asked, over = threading.Event(), threading.Event()

    def slow_once(request):
        if not asked.is_set():
            asked.set()
            over.wait(60)
        return 401, {}

    with fake_server(slow_once) as url, terminal(tmp_path, "slow", url) as (press, process):
        press("", READY)
        press("select *\r")
        assert asked.wait(30)
        press("\x03", "Cancelled", READY)
        over.set()
        press("select *\r", "credentials", READY)
        press("exit\r")
        assert process.wait(30) == 0
