"""Every kind of query, through each interface, in databases of three sizes."""
