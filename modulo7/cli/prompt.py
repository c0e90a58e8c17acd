"""`modulo7 sql` without a query: a prompt at a terminal, and otherwise the script that is piped in."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from modulo7.cli.hits import print_stream
from modulo7.cli.output import complain
from modulo7.cluster.connection import Connection
from modulo7.cluster.database import database_names
from modulo7.errors import Modulo7Error, UsageError
from modulo7.library import Library
from modulo7.plugins.registry import installed
from modulo7.query_translator.completion import Suggester
from modulo7.query_translator.script import split_statements
from modulo7.schema import Schema
from modulo7.settings import Settings

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession

_HELP = """\
select (* | count(*) | SOURCE), … [from DATABASE] [where CONDITION] [group by FIELD]
       [order by FIELD [asc | desc], …] [limit N [offset M]]

  select midi where power_index > 0.6 and scale = minor
  select * where title like 'the %' order by tempo desc limit 10
  select * where melody contains 'C4 D4 E4 C4'
  select key, count(*) group by key

Tab completes keywords, fields and values; `modulo7 fields` explains the fields.
Up and Ctrl-R recall earlier queries. Ctrl-C cancels. Ctrl-D, exit or quit leaves."""


def _run(library: Library, text: str, style: str) -> tuple[bool, bool]:
    """Run each statement. Return whether all were right, and whether one asked to leave."""
    all_right = True
    for statement in split_statements(text):
        if statement.lower() in ("exit", "quit"):
            return all_right, True
        try:
            if statement.lower() in ("help", "?"):
                print(_HELP)
            else:
                print_stream(style, library.stream(statement))
        except UsageError as error:
            complain(f"Error: {error}")
            all_right = False
    return all_right, False


def run_script(library: Library, script: bytes, style: str) -> bool:
    """Run a script, carrying on past wrong statements. Return whether there were none."""
    from modulo7.plugins.readers.text import decode

    text = decode(script)
    if not split_statements(text):
        raise UsageError("Standard input has no statement. Give a query, or run this at a terminal.")
    return _run(library, text, style)[0]


def _databases(settings: Settings) -> list[str]:
    connection = Connection(settings)
    try:
        return database_names(connection)
    except (Modulo7Error, OSError):
        # Running the query will say what is wrong.
        return []
    finally:
        connection.close()


def _session(settings: Settings, find_schema: Callable[[], Schema]) -> "PromptSession[str]":
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import CompleteEvent, Completer, Completion
    from prompt_toolkit.document import Document
    from prompt_toolkit.history import FileHistory

    # Asked for at the first completion, so that a slow server does not hold up the prompt.
    known_schema, databases = cache(find_schema), cache(lambda: _databases(settings))

    class SqlCompleter(Completer):
        def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
            schema = known_schema()
            descriptions = {field.name: field.description for field in schema.fields}
            suggester = Suggester(schema, list(installed().measures), databases)
            begun, words = suggester.suggest(document.text_before_cursor)
            return (Completion(word, -len(begun), display_meta=descriptions.get(word)) for word in words)

    settings.home.mkdir(parents=True, exist_ok=True)
    history = settings.home / "sql_history"
    history.touch(mode=0o600)
    return PromptSession(
        f"{settings.db}> ",
        history=FileHistory(history),
        completer=SqlCompleter(),
        complete_while_typing=False,
        complete_in_thread=True,
    )


def run_prompt(library: Library, style: str) -> None:
    """Answer queries until the user leaves."""
    session = _session(library.settings, library.schema)
    complain("Modulo7 SQL. Tab completes, help explains, Ctrl-D leaves.")
    leaving = False
    while not leaving:
        text = ""
        try:
            text = session.prompt()
            _, leaving = _run(library, text, style)
        except EOFError:
            leaving = True
        except KeyboardInterrupt:
            if text:
                complain("\nCancelled. Any results above are incomplete.")
        except Modulo7Error as error:
            complain(f"Error: {error}")
