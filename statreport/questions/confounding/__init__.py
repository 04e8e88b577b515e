"""What a study without randomisation shows of its confounding: balance, and E-values."""
