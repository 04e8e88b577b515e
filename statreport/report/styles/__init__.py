"""Every style, by the value of the option `style`, which is also the name of its module."""

from importlib import import_module

from statreport.report.style import Style


class _Styles(dict[str, Style]):
    """A report has one style, so each is loaded when it is first asked for."""

    def __missing__(self, name: str) -> Style:
        return self.setdefault(name, import_module(f"{__name__}.{name}").STYLE)


STYLES = _Styles()
