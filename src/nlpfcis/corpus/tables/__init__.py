"""The three tables of tokens, entities and relations, whatever kind of file holds them."""
