"""Every style, by the value of the option `style`."""

from statreport.report.styles import apa, economics, medical, plain

STYLES = {
    "medical": medical.STYLE,
    "economics": economics.STYLE,
    "apa": apa.STYLE,
    "plain": plain.STYLE,
}
