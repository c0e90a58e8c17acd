"""The built-in measures."""

PLUGINS: list[object] = []
