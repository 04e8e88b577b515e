"""From a file or a DataFrame, and a formula, to a design."""
