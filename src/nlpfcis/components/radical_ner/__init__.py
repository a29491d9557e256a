"""Named entities from characters, their radicals and dictionaries."""
