"""Candidate models, ranked by cross-validation."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from statreport.analysis.doubts.offsets import ask_about_offsets
from statreport.analysis.doubts.settling import with_settled_rows
from statreport.analysis.shared_rows import row_groups
from statreport.analysis.specifying import specify
from statreport.data.reading.codebook import with_codebook_checked
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError
from statreport.estimates.specification import Specification
from statreport.fitting.estimators import estimator_of
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.tuning.cross_validation import held_out_predictions
from statreport.fitting.tuning.model_ranking import comparable, rank_models, shared_splitter
from statreport.questions.question import require_offered
from statreport.results.capabilities import Capability
from statreport.study.options import ModelOptions
from statreport.study.user_input import make_study
from statreport.system.workers import Progress, Workers

Candidate = str | Mapping[str, Any]


def compare(
    candidates: Sequence[Candidate] | Mapping[str, Candidate],
    data: Data,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Rank models by cross-validation on the same rows and folds, best first.

    Args:
        candidates: Each is a formula, or a dictionary of a formula and model options. A dictionary names them.
        data: A pandas or polars frame, an Arrow table, a dict of columns, or the path of a data file.
        progress: Called with a stage's name, the steps done and their total.
        **options: Those of a study file, for all candidates.
    """
    shared = {key: value for key, value in options.items() if key in ModelOptions.model_fields}
    whole = {key: value for key, value in options.items() if key not in shared}
    if isinstance(candidates, Mapping):
        entries = [_entry(candidate, shared, str(name)) for name, candidate in candidates.items()]
    else:
        unnamed = [candidates] if isinstance(candidates, str) else candidates
        entries = [_entry(candidate, shared, None) for candidate in unnamed]
    study = make_study({"same_rows": True} | whole | {"models": entries})
    study.refuse_further_analyses("compare")
    study = with_codebook_checked(study, data)
    if study.imputing:
        raise StatReportError(
            "compare does not take imputation, since values imputed from the outcome would flatter the candidates in "
            "every fold. Leave it out, to compare them on the complete rows."
        )
    if len({tuple(model.cluster_columns) for model in study.each_model()}) > 1:
        raise StatReportError("The candidates differ in cluster, so they cannot share folds. Give all the same one.")
    if not study.same_rows or row_groups(study)[0].study is not study:
        raise StatReportError(
            "compare needs all candidates on the same rows. Leave same_rows out, and give options such as select, "
            "exclude, weights and derive to compare itself, not to a candidate."
        )
    models: Sequence[Specification] = specify(data, study)
    if any(model.design.absorbed for model in models):
        raise StatReportError(
            "compare is not offered with absorbed effects, since a held-out level has no effect to predict with. To "
            "see such models side by side, list them in the option models of analyze."
        )
    if not comparable(models):
        raise StatReportError(
            "The candidates have different outcomes or families, so their losses cannot be compared. Give them one "
            "outcome."
        )
    for model in models:
        if model.study.propensity:
            raise StatReportError("compare ranks predictions, which a propensity score is not for. Leave it out.")
        estimator = estimator_of(model)
        require_offered([Capability.LIKELIHOOD], estimator.offers(model), "compare", estimator.measure(model))
        ask_about_offsets(model)
    models, study = with_settled_rows(models, study, data, lambda study: specify(data, study))
    workers = Workers(study.workers, study.scheduler, progress)
    problems = [pose(model) for model in models]
    splitter = shared_splitter(models)
    predictions = [held_out_predictions(problem, workers, splitter) for problem in problems]
    ranked = rank_models([model.study.name or "" for model in models], problems, predictions)
    frame = pd.DataFrame([record.model_dump(exclude={"roc"}) for record in ranked])
    optional = frame.loc[:, "misclassification":]
    return frame.drop(columns=optional.columns[optional.isna().all()])


def _entry(candidate: Candidate, shared: Mapping[str, Any], name: str | None) -> dict[str, Any]:
    if not isinstance(candidate, str | Mapping):
        raise StatReportError(
            f'A candidate is a formula, or a dictionary such as {{"formula": "y ~ x", "penalty": "ridge"}}; not '
            f"{candidate!r}."
        )
    entry = {**shared, **({"formula": candidate} if isinstance(candidate, str) else candidate)}
    if name is None:
        details = ", ".join(f"{key}={value}" for key, value in entry.items() if key != "formula" and key not in shared)
        name = f"{entry.get('formula')} ({details})" if details else str(entry.get("formula"))
    return {"name": name} | entry
