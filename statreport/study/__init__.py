"""Every option, defined once, and the studies that an entry's changes make."""
