"""What is doubtful about a fit."""
