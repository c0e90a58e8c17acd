"""Every kind of query, through each interface, as one database grows."""
