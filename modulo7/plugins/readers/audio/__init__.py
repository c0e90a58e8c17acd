"""Recordings, transcribed as a single line or as notes and chords."""
