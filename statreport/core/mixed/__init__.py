"""Models with random effects: their structure, their elimination, and the search for their variances."""
