"""Every limitation, by the code of its finding."""

from statreport.findings.compared import COMPARED
from statreport.report.limitations import assumptions, doubtful_intervals, lost_rows, source_file, sparse_data
from statreport.report.limitations.case import Limitation

LIMITATIONS = {
    "crosscheck": Limitation(
        "an independent calculation did not confirm some results, so they should not be relied on",
        lambda case: (
            f"an independent calculation did not confirm the {COMPARED[case['quantity']].name}, so the results should "
            "not be relied on"
        ),
    ),
    **assumptions.LIMITATIONS,
    **sparse_data.LIMITATIONS,
    **doubtful_intervals.LIMITATIONS,
    **lost_rows.LIMITATIONS,
    **source_file.LIMITATIONS,
    "nothing-excluded": Limitation(
        "no further observations were excluded, so the results are those of the main analysis"
    ),
    "validation-same-data": Limitation(
        "the model was validated on the data that it was fitted to, which overstates its performance",
        in_summary="the validation used the development data, and so overstates performance",
    ),
}

OF_A_FORMULA = ("collinear", "constant", "constant-within-sets", "empty-cell", "absorbed-predictor", "derived-column")
"""Found before any fitting, and so stored without the name of their model."""

OF_THE_BOOTSTRAP = (
    "absorbed-bootstrap",
    "bootstrap-separation",
    "bootstrap-missing",
    "bootstrap-failed",
    "few-resamples",
)
"""They limit only bootstrap intervals, so a manuscript that shows none leaves them to the analyst's notes."""

UNSTATED = {
    "event": "The methods and every table name the event that was modelled, so no reader can mistake it.",
    "exhibit": "A table or figure that was left out changes no result, and no reader expects it.",
}
"""The codes of warnings that the manuscript does not state, each with the reason."""
