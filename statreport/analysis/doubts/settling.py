"""Where a model can be fitted as written and its numbers would probably be wrong, it is mended or asked about."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from statreport.analysis.doubts.copies import ask_about_copies
from statreport.analysis.doubts.made_columns import ask_about_made_columns
from statreport.analysis.doubts.offsets import ask_about_offsets
from statreport.analysis.doubts.repeated_rows import UnusedIdentifier, ask_about_matched_clusters, unused_identifier
from statreport.analysis.doubts.shared_identifiers import ask_about_shared_identifiers
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError
from statreport.estimates.specification import Specification
from statreport.findings.about_clusters import ClusteredByIdentifier
from statreport.study.options import Study
from statreport.study.user_input import accepts

Models = Sequence[Specification]
"""The main one first."""


def ask_about_terms(model: Specification) -> None:
    ask_about_offsets(model)
    ask_about_made_columns(model)


def with_settled_rows(
    models: Models, study: Study, data: Data, specify: Callable[[Study], Models]
) -> tuple[Models, Study]:
    """The models and their study, clustered by any plain identifier that they overlook.

    Only the main model is examined: another one's way with the same rows is a deliberate variation.
    """
    if name := _repeating_id(models[0], study):
        study = study.changed(cluster=name)
        models = specify(study)
    elif identifier := unused_identifier(models[0], study, data):
        study = study.changed(cluster=identifier.name)
        models = _clustered(models[0], identifier, study, specify)
    ask_about_matched_clusters(models[0], study)
    ask_about_copies(models[0], study)
    ask_about_shared_identifiers(models[0])
    return models, study


def _repeating_id(main: Specification, study: Study) -> str | None:
    """The id of a file that was declared long, if some analysis may have several of its rows and has no cluster."""
    if not study.long or study.cluster or main.matched_sets or meant_as_is(study, study.long.id):
        return None
    if main.design.random:
        return None
    sample, name = main.design.sample, study.long.id
    people = (np.unique(sample.row_numbers) - 1) // len(study.long.at)
    if len(np.unique(people)) == len(people) and not (study.models or study.outcomes or study.sensitivity):
        return None
    if not accepts(study, cluster=name):
        raise StatReportError(
            f"With long, each {name} has several rows, and the study's options allow no clusters. Choose one occasion "
            f"with select, or change those options; or if the rows are independent, set {as_is_line(study, name)}."
        )
    return name


def _clustered(
    main: Specification, identifier: UnusedIdentifier, study: Study, specify: Callable[[Study], Models]
) -> Models:
    """The author is asked instead if that would cost rows, or would ask something of a validation file."""
    if identifier.plain and not (study.validation and study.validation.data):
        with suppress(StatReportError):
            models = specify(study)
            sample = models[0].design.sample
            if len(sample) == len(main.design.sample):
                correlation = identifier.likeness.correlation
                sample.history.findings.append(ClusteredByIdentifier(cluster=identifier.name, correlation=correlation))
                return models
    raise identifier.question
