"""Where a model would fit as written and probably mislead, it is mended or asked about."""
