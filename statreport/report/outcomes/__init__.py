"""What a report says differently for each sort of outcome, chosen by what its measure offers."""
