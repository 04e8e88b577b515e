"""From a Document to bytes. Nothing here knows any statistics."""
