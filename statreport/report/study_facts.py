"""What a part of the report may ask of any study, with or without a model."""

from typing import Protocol

from statreport.report.style import Style
from statreport.results.study_records import Results
from statreport.study.options import Study


class StudyFacts(Protocol):
    @property
    def results(self) -> Results: ...
    @property
    def study(self) -> Study: ...
    @property
    def style(self) -> Style: ...
