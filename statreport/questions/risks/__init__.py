"""Standardised risks, rates and means, with their differences and ratios."""
