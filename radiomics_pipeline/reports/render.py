"""The Jinja environment. Everything is escaped, and pages load nothing from outside."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from radiomics_pipeline import __version__
from radiomics_pipeline.reports.wording import interval, p_value, percent, predictor_name

# From Okabe and Ito's palette, which stays distinct under colour blindness.
RAISES, LOWERS, NEUTRAL = "#d55e00", "#0072b2", "#7b8794"

_environment = Environment(
    loader=PackageLoader("radiomics_pipeline.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {
    "percent": percent,
    "interval": interval,
    "p": p_value,
    "readable": predictor_name,
    "base64": lambda content: b64encode(content).decode(),
}
_environment.globals |= {"version": __version__, "RAISES": RAISES, "LOWERS": LOWERS}


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)
