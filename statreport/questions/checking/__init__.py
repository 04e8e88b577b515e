"""Handing estimates and records to the cross-check."""
