"""Ross et al., "Identifying raga similarity through embeddings learned from compositions' notation", 2017."""
