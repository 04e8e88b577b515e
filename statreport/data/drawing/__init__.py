"""From data and a study to a sample."""
