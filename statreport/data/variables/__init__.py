"""What a study says of its columns: their names, roles, levels and derivations."""
