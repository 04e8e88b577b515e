"""For a manager: one page in everyday words. The medical paper is its supplement."""

from dataclasses import replace

from statreport.report.briefing import one_page, page_methods
from statreport.report.style import OnePage
from statreport.report.styles import medical
from statreport.text.vocabulary import VOCABULARIES

STYLE = replace(
    medical.STYLE,
    words=VOCABULARIES["plain"],
    page=OnePage(
        title=one_page.title, blocks=one_page.blocks, methods=page_methods.blocks, on_request=page_methods.on_request
    ),
)
