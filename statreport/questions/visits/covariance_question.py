"""The covariance of a person's visits, where the model estimates it."""

from itertools import combinations_with_replacement

import numpy as np

from statreport.estimates.unstructured_estimates import UnstructuredEstimates
from statreport.questions.question import Inquiry, Question
from statreport.results.visit_records import VisitCovariance, VisitCovarianceRecord


class VisitCovarianceQuestion(Question):
    record = VisitCovarianceRecord
    section = "estimates"

    def answer(self, inquiry: Inquiry) -> VisitCovarianceRecord:
        """Under imputation it is the mean of the sets', and there is no one likelihood."""
        record = VisitCovarianceRecord()
        for estimates in inquiry.outcomes:
            sets = [member for member in estimates.sets if isinstance(member, UnstructuredEstimates)]
            visits = estimates.design.sample.visits
            if not sets or not visits:
                continue
            sigma = np.mean([member.visit_covariance for member in sets], axis=0)
            deviations = np.sqrt(sigma.diagonal())
            record.visit_covariance += [
                VisitCovariance(
                    outcome=estimates.outcome.name,
                    visit=visits.names[later],
                    against=visits.names[earlier],
                    covariance=sigma[earlier, later],
                    correlation=sigma[earlier, later] / deviations[earlier] / deviations[later],
                    sd=deviations[later] if earlier == later else None,
                )
                for earlier, later in combinations_with_replacement(range(len(sigma)), 2)
            ]
            if len(sets) == len(inquiry.outcomes) == 1:
                record.restricted_log_likelihood = sets[0].log_likelihood
        return record
