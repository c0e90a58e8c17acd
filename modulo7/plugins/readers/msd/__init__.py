"""The Million Song Dataset and its companions. Each file holds one part of its tracks."""
