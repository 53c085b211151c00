"""Where a unit keeps its state. Apart from `home`, so that the client can find the socket."""

import os
from pathlib import Path

from platformdirs import user_data_path

SOCKET_NAME = "bordergate.sock"


def home_path() -> Path:
    return Path(os.environ.get("BORDERGATE_HOME") or user_data_path("bordergate")).expanduser()
