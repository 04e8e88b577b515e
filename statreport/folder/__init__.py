"""A study as a folder: its file, its outputs, and their verification."""
