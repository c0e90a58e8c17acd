"""The HTTP API and the search page. Only `modulo7 serve` imports them."""
