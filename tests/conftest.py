import os
import subprocess
import sys
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import settings

from modulo7 import Library
from modulo7.cluster.connection import local_node
from modulo7.errors import UsageError
from modulo7.settings import Settings
from tests.tunes import write_collection

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout."""
    if SHARED.is_dir():
        return SHARED
    if os.environ.get("CI"):
        pytest.fail(f"{SHARED} is missing")
    return pytest.skip(f"needs {SHARED}")


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """Keep the tests away from the developer's own songs and cluster."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("DB", "URL", "USER", "PASSWORD", "API_KEY", "QUIET"):
            patch.delenv(f"MODULO7_{name}", raising=False)
        patch.setenv("MODULO7_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def url(_own_home):
    """A real OpenSearch: the one at $MODULO7_TEST_URL, or else a node of the tests' own."""
    if given := os.environ.get("MODULO7_TEST_URL"):
        yield given
        return
    node = local_node(Settings.load(heap_mb=1024))
    yield node.start()
    node.stop()


@contextmanager
def scratch_library(url):
    with Library(db=f"test_{uuid.uuid4().hex[:12]}", url=url) as library:
        yield library
        with suppress(UsageError):
            library.drop()


@pytest.fixture
def library(url):
    """A database that does not exist yet."""
    with scratch_library(url) as empty:
        yield empty


@pytest.fixture(scope="session")
def tunes_folder(tmp_path_factory):
    return write_collection(tmp_path_factory.mktemp("music") / "tunes")


@pytest.fixture(scope="session")
def tunes(url, tunes_folder):
    """A small collection, indexed once. Tests must not change it."""
    with scratch_library(url) as library:
        assert not library.index(tunes_folder).failed
        yield library


@pytest.fixture(scope="session")
def cli():
    """Run the command line as its own process, on a library's database if one is given."""

    def run(*arguments, on=None, env=(), **options):
        place = {"MODULO7_DB": on.settings.db, "MODULO7_URL": on.settings.url} if on else {}
        command = [sys.executable, "-m", "modulo7", *map(str, arguments)]
        environment = os.environ | place | dict(env)
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
