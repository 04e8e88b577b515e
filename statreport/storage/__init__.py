"""results.json: reading, writing and migrating it."""
