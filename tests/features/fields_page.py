"""Rewrite the table in docs/fields.md from the declarations: `python -m tests.features.fields_page`."""

import re
from pathlib import Path

from modulo7.cli.fields import catalogue

PAGE = Path(__file__).resolve().parents[2] / "docs" / "fields.md"
_HEAD = "| Field | Type | Meaning | Aliases |\n|---|---|---|---|\n"


def current_page():
    rows = "".join(
        f"| `{field['name']}` | {field['type']} | {field['description']} | "
        f"{', '.join(f'`{alias}`' for alias in field['aliases'])} |\n"
        for field in catalogue()["fields"]
    )
    before, after = PAGE.read_text(encoding="utf-8").split(_HEAD)
    return before + _HEAD + rows + re.sub(r"\A(\|.*\n)*", "", after)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
