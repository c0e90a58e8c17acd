"""The command that lists what can be asked. It needs no server."""

from typing import TYPE_CHECKING, Any

import click

from modulo7.cli import options
from modulo7.cli.output import as_json, print_rows, print_table

if TYPE_CHECKING:
    from modulo7.library import Library
    from modulo7.schema import Schema


def catalogue(schema: "Schema | None" = None) -> dict[str, list[dict[str, Any]]]:
    """Describe the installed fields, sources, measures and notations."""
    from modulo7.plugins.registry import installed
    from modulo7.schema import installed_schema

    registry, schema = installed(), schema or installed_schema()
    return {
        "fields": [
            {name: getattr(field, name) for name in ("name", "type", "aliases", "values", "description")}
            for field in schema.fields
        ],
        "sources": [
            {"name": name, "suffixes": [s for r in registry.readers if r.source == name for s in r.suffixes]}
            for name in schema.sources
        ],
        "measures": [{"name": m.name, "description": m.description} for m in registry.measures.values()],
        "notations": [{"name": n.name, "example": n.example} for n in registry.notations.values()],
    }


def _print_section(kind: str, rows: list[dict[str, Any]]) -> None:
    print(kind.capitalize())
    shown = [dict(row) for row in rows]
    for row in shown:
        # Folded in, to leave the descriptions room in a narrow terminal.
        for column, label in (("values", "One of"), ("aliases", "Also called")):
            if names := row.pop(column, ()):
                row["description"] += f" {label}: {', '.join(names)}."
    print_table(list(shown[0]) if shown else [], shown)
    print()


@click.command()
@options.with_library
def fields(library: "Library", style: str) -> None:
    """List what can be asked: fields, sources, measures and notations."""
    sections = catalogue(library.schema())
    if style == "json":
        print(as_json(sections, indent=True))
    elif style == "csv":
        print_rows(style, [{"kind": kind[:-1], **row} for kind, rows in sections.items() for row in rows])
    else:
        for kind, rows in sections.items():
            _print_section(kind, rows)


COMMANDS = [fields]
