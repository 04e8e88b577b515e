"""A report, or one of its figures, as the output of a notebook's cell."""

import html
import io
from functools import partial
from typing import Any

from statreport.render.html import OPENING

DOTS_PER_INCH = 110


def framed(page: str) -> str:
    """A frame keeps the report's style out of the notebook. Its links would count from the notebook's own address."""
    page = f'{OPENING}<base href="about:srcdoc">\n{page.removeprefix(OPENING)}'
    style = "width: 100%; height: 46rem; border: 0"
    return f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def with_picture(drawing: Any) -> Any:
    """A notebook draws matplotlib's figures only once pyplot has chosen its backend, which we leave alone."""
    drawing._repr_png_ = partial(_png, drawing)
    return drawing


def _png(drawing: Any) -> bytes:
    buffer = io.BytesIO()
    drawing.savefig(buffer, format="png", dpi=DOTS_PER_INCH)
    return buffer.getvalue()
