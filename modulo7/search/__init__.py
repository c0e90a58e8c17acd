"""From questions to hits."""
