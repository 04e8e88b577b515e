"""Everything that a report holds, computed once and kept as plain records."""
