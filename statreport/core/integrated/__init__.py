"""Likelihoods of events and counts, with normal random effects integrated out."""
