"""The command that sets up OpenSearch Dashboards or Kibana."""

import sys
from collections import Counter
from typing import TYPE_CHECKING

import click

from modulo7.cli import completing, options
from modulo7.cli.output import print_rows
from modulo7.errors import UsageError

if TYPE_CHECKING:
    from modulo7.library import Library

_DEFAULT_FILE = "modulo7.ndjson"


@click.command()
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    shell_complete=completing.files,
    help=f"A file, or - to print.  [default: {_DEFAULT_FILE}]",
)
@options.force
@click.option("--to", metavar="URL", help="Import into this running Dashboards instead.")
@click.option("--kibana", is_flag=True, help="Make data views and saved searches for Kibana.")
@click.option("--tenant", default="global", show_default=True, help="The security tenant to import into.")
@click.option("--share-credentials", is_flag=True, help="Send the cluster's credentials to another host.")
@options.with_library
def dashboards(
    library: "Library",
    output: str | None,
    force: bool,
    to: str | None,
    kibana: bool,
    tenant: str,
    share_credentials: bool,
    style: str,
) -> None:
    """Write or import index patterns, saved searches and dashboards for OpenSearch Dashboards.

    Example: `modulo7 dashboards --to http://localhost:5601`
    """
    from modulo7.exporting.files import new_file
    from modulo7.mappings.dashboards_objects import as_ndjson

    if to is not None and output is not None:
        raise UsageError("Give --output or --to, not both.")
    objects = library.dashboards(to, kibana=kibana, tenant=tenant, share_credentials=share_credentials)
    if output == "-":
        sys.stdout.buffer.write(as_ndjson(objects))
        return
    outcome = "imported"
    if to is None:
        with new_file(output or _DEFAULT_FILE, force=force) as file:
            file.write(as_ndjson(objects))
        outcome = f"written to {click.format_filename(output or _DEFAULT_FILE)}"
    if style == "table":
        print(f"Saved objects: {len(objects):,} {outcome}.")
    else:
        print_rows(style, [Counter(one["type"] for one in objects)])


COMMANDS = [dashboards]
