"""Each finding that can change the conclusion, as an author would state it: from its facts, and without advice."""
