"""How far a reported number may be from the check's own, in standard errors or another yardstick."""

TOLERANCE = 1e-4
SEARCH_TOLERANCE = 1e-3
"""For profile limits and resamples, which are themselves solved to about 1e-4 standard errors."""
RESAMPLE_ROUNDING = 1e-6
"""Resamples may be fitted in single precision, which shows in standard errors from about 1e8 cases."""
DERIVED_TOLERANCE = 1e-3
"""For what follows from a fit, and so adds to its differences."""
EXACT_TOLERANCE = 1e-6
"""For what follows from the data alone."""
PENALISED_TOLERANCE = 1e-2
"""statsmodels' coordinate descent is less exact than its Newton fits."""
