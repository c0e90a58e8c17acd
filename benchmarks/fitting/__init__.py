"""Scripts that fit the constants shipped in the package."""
