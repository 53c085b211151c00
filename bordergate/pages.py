"""Self-contained HTML pages."""

import base64
import io
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def rendered(template: str, **values: object) -> str:
    environment = Environment(loader=PackageLoader("bordergate"), autoescape=True)
    return environment.get_template(template).render(values)


def svg_address(figure: "Figure") -> str:
    figure.savefig(drawing := io.BytesIO(), format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
