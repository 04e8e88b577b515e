"""The working correlation of generalised estimating equations."""

from statreport.results.record import Number, Record


class VisitPair(Record):
    earlier: str
    later: str
    estimate: float


class WorkingCorrelation(Record):
    outcome: str
    structure: str
    estimate: Number = None
    """Of any two rows of a cluster, or under "ar1" of consecutive visits. None if no cluster has two."""
    pairs: list[VisitPair] = []
    """Under "unstructured", each pair of visits that some cluster has."""
    held: bool = False
    """Whether it is that of the residuals under independence, because iterating it failed."""
    repaired: bool = False
    """Whether that was not positive definite, or nearly not, and was moved towards zero."""
    overdispersion: Number = None
    """The α of a negative binomial's working variance μ + α μ²."""
