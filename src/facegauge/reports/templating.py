"""Fills the templates in `templates/`, escaping every value."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

_templates = Environment(
    loader=PackageLoader("facegauge.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["percent"] = lambda share, digits=0: f"{share:.{digits}%}"
_templates.filters["thousands"] = lambda count: f"{count:,}"


def render(template: str, /, **values: object) -> str:
    return _templates.get_template(template).render(**values)


def data_uri(content: bytes, media_type: str) -> str:
    """An address that holds the picture itself."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
