"""The comparisons of standardised means that the author asks for."""
