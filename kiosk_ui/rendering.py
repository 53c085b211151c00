"""Templates to HTML. Whatever came from a document or a user is escaped."""

import base64
import re

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

from appliance.api.v1 import bordergate_pb2 as pb


def _words(name: str) -> str:
    return re.sub("(?i)mrz", "MRZ", name.replace("_", " ").replace(".", ": ").capitalize())


_ENVIRONMENT = Environment(
    loader=PackageLoader("kiosk_ui"), autoescape=True, trim_blocks=True, auto_reload=False
)
_ENVIRONMENT.filters.update(
    picture=lambda jpeg: f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}",
    phase=lambda number: pb.Phase.Name(number).removeprefix("PHASE_").lower(),
    result=lambda number: pb.Result.Name(number).removeprefix("RESULT_").lower(),
    words=_words,
)


def fragment(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(fragment(template, **values), status)
