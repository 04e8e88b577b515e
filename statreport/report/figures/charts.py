"""From a function that draws to a document's figure. The user's backend and rcParams are left alone."""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from statreport.report.figures.canvas import GREY, INK, Canvas, Grid, legend_height
from statreport.report.figures.scales import FONT, fix_ticks
from statreport.system.process import CHANGING_SETTINGS
from statreport.text import typeset
from statreport.text.document import Figure, Text

NARROW = 3.5
"""The width of a figure that is drawn again for a phone, where its text is then about 11 pixels high."""
LEGIBLE = 4.0
"""The widest figure that a phone can show as it is."""
TICKS = {"color": GREY, "labelcolor": INK, "major.size": 2.5, "major.width": 0.6}
STYLE = {
    "font.size": FONT,
    "axes.titlesize": FONT,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in TICKS.items()},
    "xtick.major.pad": 2.5,
    "ytick.major.pad": 2.0,
    "axes.labelpad": 3.0,
    "axes.labelcolor": INK,
    "axes.formatter.limits": [-6, 8],
    "lines.linewidth": 1.3,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "statreport",
    "pdf.fonttype": 42,
}
METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
    "png": {"Software": None},
}


@contextmanager
def _our_style() -> Iterator[None]:
    """Unlike `rc_context`, it does not undo what another of the user's threads sets in the meantime."""
    import matplotlib

    settings: Any = matplotlib.rcParams
    defaults: Any = matplotlib.rcParamsDefault
    wanted = {name: defaults[name] for name in defaults if not name.startswith("backend")} | STYLE
    with CHANGING_SETTINGS:
        theirs = {name: settings[name] for name in wanted if settings[name] != wanted[name]}
        try:
            settings.update({name: wanted[name] for name in theirs})
            yield
        finally:
            settings.update({name: value for name, value in theirs.items() if settings[name] == wanted[name]})


def chart(
    key: str,
    caption: Text,
    alt: str,
    grid: Grid,
    draw: Callable[[Canvas], None],
    legend: Sequence[str] = (),
    styles: Sequence[dict[str, Any]] = (),
) -> Figure:
    """A figure whose panels fill a grid, with any legend below them."""
    width, height = grid.size

    def with_legend(canvas: Canvas) -> None:
        draw(canvas)
        canvas.legend(height, legend, styles)

    return figure(key, caption, alt, (width, height + legend_height(legend, width)), with_legend)


def figure(key: str, caption: Text, alt: str, size: tuple[float, float], draw: Callable[[Canvas], None]) -> Figure:
    """Nothing is drawn until a renderer asks for a picture."""

    @contextmanager
    def drawn(size: tuple[float, float], narrow: bool = False) -> Iterator[Canvas]:
        with _our_style():
            canvas = Canvas(size, narrow)
            draw(canvas)
            yield canvas

    @cache
    def image(suffix: str) -> bytes:
        with drawn(size) as canvas:
            return _saved(canvas, suffix)

    @cache
    def for_phones() -> bytes | None:
        from matplotlib.transforms import Bbox

        if size[0] <= LEGIBLE:
            return None
        ample = 5 * size[1] + 5
        with drawn((NARROW, ample), narrow=True) as canvas:
            if canvas.right > NARROW + 1e-9:  # it has one layout only
                return None
            return _saved(canvas, "svg", bbox_inches=Bbox([[0, ample - canvas.bottom], [NARROW, ample]]))

    def drawing() -> Any:
        with drawn(size) as canvas:
            _add_fonts(canvas)
            canvas.drawing.draw_without_rendering()  # ticks take their style when they are first drawn
            return canvas.drawing

    return Figure(key, caption, alt, image, size, drawing=drawing, narrow=for_phones)


def _saved(canvas: Canvas, suffix: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    if suffix != "svg":  # an SVG's text is set in its reader's fonts
        _add_fonts(canvas)
    _spare_layout(canvas)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        canvas.drawing.savefig(buffer, format=suffix, dpi=220, metadata=METADATA[suffix], **options)
    saved = buffer.getvalue()
    return re.sub(rb"\n\s*", b"\n", saved[saved.index(b"<svg") :]) if suffix == "svg" else saved


def _spare_layout(canvas: Canvas) -> None:
    """To place a label or a title, even an empty one, matplotlib lays out all the ticks again."""
    for axes in canvas.drawing.axes:
        if not any(axes.get_title(side) for side in ("left", "center", "right")):
            axes.set_title("", y=1)
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_visible():
                fix_ticks(axis)
            if not axis.get_label_text():
                axis.set_label_coords(0, 0)


def _add_fonts(canvas: Canvas) -> None:
    from matplotlib import font_manager
    from matplotlib.text import Text as DrawnText

    texts = canvas.drawing.findobj(DrawnText)
    if paths := typeset.extra_fonts("".join(text.get_text() for text in texts)):
        known = {font.fname: font.name for font in font_manager.fontManager.ttflist}
        for text in texts:
            text.set_fontfamily(["DejaVu Sans", *(known[path] for path in paths if path in known)])
