"""The diagnostics of two-stage least squares."""
