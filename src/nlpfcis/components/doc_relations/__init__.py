"""Relations between entities, with evidence."""
