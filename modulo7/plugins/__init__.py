"""Plugin contracts, the registry and the built-in plugins."""
