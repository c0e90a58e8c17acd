"""Listening, warming up and running."""

import errno
import gc
import signal
import socket
from contextlib import suppress
from threading import Thread

import uvicorn

from modulo7 import progress
from modulo7.cluster.database import NoSuchDatabaseError
from modulo7.errors import Modulo7Error, UsageError
from modulo7.library import Library
from modulo7.plugins.measures.smith_waterman import align
from modulo7.web.app import create_app
from modulo7.web.engraving import View
from modulo7.web.guard import Access, is_loopback
from modulo7.web.service import Service

_SHORTEST_TOKEN = 8
_SECONDS_TO_FINISH = 5


def listen(host: str, port: int, access: Access) -> socket.socket:
    """Take the port, before any slow work."""
    if not (is_loopback(host) or access.token or access.public):
        raise UsageError(
            f"Anyone who can reach {host} could read the songs. "
            "Set MODULO7_TOKEN or --token, or choose --public."
        )
    if access.token and len(access.token) < _SHORTEST_TOKEN:
        raise UsageError(f"The token needs at least {_SHORTEST_TOKEN} characters.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Modulo7Error(f"Port {port} is in use. Choose another with --port.") from None
        raise Modulo7Error(f"Cannot listen on {host}, port {port}: {error.strerror or error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm(service: Service) -> None:
    """Load the compiled kernels and the engraver, so that the first visitor does not wait for them."""
    library = service.library
    with suppress(Modulo7Error):
        library.melody("C4 D4 E4 C4 E4 F4 G4")
        for hit in library.sql("select * where key is not null order by id", limit=1):
            song = library.song(hit.id)
            service.engraver.page(song, hit.id, View(0, 0))
            library.similar(hit.id)
            align(song, song)
    # Otherwise each full collection would scan the libraries' objects in the middle of a request.
    gc.freeze()


def run(library: Library, listener: socket.socket, access: Access) -> None:
    """Serve until interrupted. The address goes to standard output."""
    try:
        library.database.state()
        # The index of ragas is made on first use, which concurrent requests must not race to do.
        library.ragas.store.documents()
    except NoSuchDatabaseError as error:
        progress.say(f"{error} Searches will fail until it exists.")
    app = create_app(library, access)
    Thread(target=_warm, args=[app.state.service], daemon=True).start()
    host, port = listener.getsockname()[:2]
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    print(f"http://{shown}:{port}/", flush=True)
    advice = ", adding ?token= and your token the first time" if access.token else ""
    progress.say(f"Serving '{library.database.name}'. Open that address in a browser{advice}. Ctrl-C stops.")
    # An access log would hold the token.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    # uvicorn raises the signal again once it has stopped, which would skip the workers' clean-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
