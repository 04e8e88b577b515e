"""Sizes past which a request is refused, before anything large is allocated. docs/limits.md explains them."""

FORMULA_LENGTH = 100_000
NESTING = 40
TERMS = 10_000
COEFFICIENTS = 10_000
UNPENALISED_COEFFICIENTS = 2_000
LEVELS = 1_000
BANDS = 100
CLASSES = 50
OUTCOMES = 2_000
DESIGN_CELLS = 1_000_000_000
REPLICATES = 1_000_000
STORED_DRAWS = 200_000_000
# A matched set's members times its cases, or its controls if they are fewer: for one set, and for all.
MATCHED_SET_STEPS = 4_000_000
MATCHED_STEPS = 20_000_000
FOLDS = 1_000
MODELS = 50
IMPUTATIONS = 1_000
IMPUTED_CELLS = 500_000_000
STRENGTHS = 10_000
WORKBOOK_BYTES = 2_000_000_000
SHEET_CELLS = 20_000_000

# A compressed file may grow to the larger of these: so many bytes, or so many times its size.
UNPACKED_BYTES = 100_000_000
UNPACKED_RATIO = 100

# A stratum with fewer rows may point to a person, so nothing about it is stored or printed without keep_levels.
FEWEST_NAMED_ROWS = 20

# Past any of these the default bootstrap is cut or left out; one that was asked for always runs.
DEFAULT_BOOTSTRAP_COST = 15_000_000_000
DEFAULT_BOOTSTRAP_COEFFICIENTS = 300
DEFAULT_RESWEPT_CELLS = 200_000
DEFAULT_RESWEPT_LEVELS = 100

# Past this a logit's default intervals are Wald's, since each profile limit is a fit of its own.
DEFAULT_PROFILE_COEFFICIENTS = 200

EXHIBITS = 50
EXHIBIT_ROWS = 200
CORRELATED = 30
DESCRIBED_LEVELS = 50
DESCRIBED_GROUPS = 200
STACKED_LEVELS = 12
BARS = 28
LINES = 8
PANELS = 12
POINTS = 10_000
# The rows behind one mark of a scatter plot, unless the author asks for the points.
FEWEST_BINNED = 5
QUESTIONS = 100
SHOWN_STRATA = 48
# The averages that one contrast needs: its sides' combinations of levels, in each of its groups.
CONTRAST_MEANS = 200
PAIRED_LEVELS = 20
RANDOM_TERMS = 20
RANDOM_EFFECTS = 12
"""Of one random term."""
