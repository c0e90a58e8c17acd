"""From files to stored songs."""
