"""`modulo7 serve` as a process of its own."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from modulo7 import Library


class Served(httpx.Client):
    """A client of one server, whose process is `pid`."""

    pid: int


@contextmanager
def served(library: Library, *options: str) -> Iterator[Served]:
    """Serve a library's database on a free port, and yield a client once it answers."""
    settings = library.settings
    place = {"MODULO7_DB": settings.db, "MODULO7_URL": settings.url, "MODULO7_HOME": settings.home}
    given = {name: str(value) for name, value in place.items() if value}
    environment = os.environ | given | {"MODULO7_QUIET": "1", "MODULO7_TOKEN": ""}
    command = [sys.executable, "-m", "modulo7", "serve", "--port", "0", *options]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (address := process.stdout.readline().strip()):
                raise RuntimeError("`modulo7 serve` did not start.")
            with Served(base_url=address, timeout=180, trust_env=False) as client:
                client.pid = process.pid
                client.get("/openapi.json")
                yield client
        finally:
            process.terminate()
