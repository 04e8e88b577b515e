"""Coefficients, effects and tests, beside their crude and complete-row counterparts."""
