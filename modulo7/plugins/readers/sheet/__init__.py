"""Images of printed music."""
