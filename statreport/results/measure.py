"""A family's words and scale. They are stored with the results, so that a report never asks which family it has."""

from typing import Annotated, Any, Literal, Self

from pydantic import PlainSerializer

from statreport.results.capabilities import Capability
from statreport.results.record import Record


class Measure(Record):
    """No field has a default, so a new family must choose every word. Braces mark what a sentence fills in."""

    model: str
    """As in "logistic regression"."""
    kind: str
    """What the outcome is, such as "binary", for a reader of results.json. Nothing depends on it."""
    offers: Annotated[frozenset[Capability], PlainSerializer(sorted)]
    name: str
    """As in "odds ratio"."""
    plural: str
    short: str
    """For a column's title, as in "OR". Where it is in capitals, a footnote spells it out."""
    of_outcome: str
    """Joins the name, or its plural, to the outcome: "{measure} for {outcome}"."""
    ratio: bool
    """Whether an effect is shown as the exponential of its coefficient."""
    lead: Literal["estimate", "absolute"]
    """What sentences tell first: the measure itself, or where that means little, the change in the prediction."""
    either_way: str
    """What an interval across the null is compatible with: "lower or higher odds"."""
    modelled: str
    """As in "We modelled the odds of"."""
    scale: str
    """That of the coefficients: "the log scale"."""
    standardised_unit: str
    """What a standardised coefficient is measured in: "log odds"."""
    equation: str
    """The left side of the model's equation, with {outcome}, {event} or {baseline}. A class is its {event}."""
    inverse: str
    """The prediction in terms of z, that left side: "exp(z)"."""
    prediction: str
    """What the model predicts: "probability"."""
    loss: str
    """What cross-validation minimises: "deviance"."""
    caveat: str
    """How the measure is misread, with {risk} for the word that the design gives a probability; or nothing."""

    def reworded(self, **fields: Any) -> Self:
        """The measure of a closely related model, which differs in these fields."""
        return self.model_validate(dict(self) | fields)

    def without_risks(self) -> Self:
        """As it is called where rows were sampled by their outcome."""
        if self.name != "relative risk ratio":
            return self
        caveat = "Each odds ratio compares a category with the reference category."
        return self.reworded(name="odds ratio", plural="odds ratios", short="OR", caveat=caveat)
