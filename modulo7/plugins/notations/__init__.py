"""The built-in notations."""

PLUGINS: list[object] = []
