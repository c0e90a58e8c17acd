"""The built-in features."""

PLUGINS: list[object] = []
