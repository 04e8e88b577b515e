"""A finding describes a variable by its label, and says what to type in the data's own names."""

import numpy as np
import pandas as pd
from support import mentions

from statreport.data.doubts.column_checks import doubtful_levels
from statreport.data.drawing.study_sample import draw_sample
from statreport.findings.finding import Labels
from statreport.study.user_input import make_study

LABELS = Labels({"wt": "Weight, kg", "site": "Hospital"})


def test_the_remedy_keeps_the_name_of_the_column():
    (found,) = doubtful_levels("site", ["a", "None"], np.array([5, 2]))
    worded = found.worded(LABELS)
    mentions(worded.message, "in hospital (2 rows)", 'missing_values = { "site" = ["None"] }')
    assert worded.facts == {"column": "site", "text": "None", "rows": 2}


def test_findings_about_rows_use_labels():
    frame = pd.DataFrame({"y": [1.0, 3, 2, 5, 4], "wt": [60, None, 72, 85, 66], "site": list("aabbc")})
    sample, _ = draw_sample(frame, make_study({"formula": "y ~ wt", "cluster": "site"}))
    (incomplete,) = (found.message(LABELS) for found in sample.history.findings)
    mentions(incomplete, "Of 5 rows, 1 (20.0%)", "(weight in 1)")
