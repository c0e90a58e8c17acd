"""The search page and the HTTP API."""

import click

from modulo7.cli import options


@click.command()
@click.option("--db", metavar="NAME", help="The database.  [default: default_database]")
@options.url
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=7777, show_default=True, help="0 takes any free port."
)
@click.option("--token", envvar="MODULO7_TOKEN", show_envvar=True, help="Answer only those who give this.")
@click.option("--public", is_flag=True, help="Answer anyone, and hide the files' folders.")
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="A host name to answer to.")
def serve(
    db: str | None,
    url: str | None,
    host: str,
    port: int,
    token: str | None,
    public: bool,
    names: tuple[str, ...],
) -> None:
    """Serve the search page and a read-only HTTP API. Beyond loopback it needs --token or --public."""
    from modulo7.library import Library
    from modulo7.web.guard import Access
    from modulo7.web.server import listen, run

    access = Access(token, public, names)
    with listen(host, port, access) as listener, Library(db=db, url=url) as library:
        run(library, listener, access)


COMMANDS = [serve]
