"""The only code that talks to OpenSearch, and the local node."""
