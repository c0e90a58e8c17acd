"""What lyrics mean, how they feel, and what genre they suggest."""
