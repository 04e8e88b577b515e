"""The estimator that maximises a family's likelihood, with or without a penalty."""
