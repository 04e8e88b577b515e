"""The author's own tables and figures."""
