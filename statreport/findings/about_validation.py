"""About the data that a model is validated on."""

from statreport.findings.finding import AlwaysWarning, Labels


class ValidatedOnItsOwnData(AlwaysWarning):
    code = "validation-same-data"

    def message(self, labels: Labels) -> str:
        return (
            "The validation data are the very data that the model was fitted to, so the validation flatters it. Name "
            "a file of other rows in validation, or leave that option out."
        )
