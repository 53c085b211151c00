"""Where a unit is to be found. Apart from `home`, so that the client and the pages can tell."""

import os
from ipaddress import ip_address
from pathlib import Path

from platformdirs import user_data_path

SOCKET_NAME = "bordergate.sock"


def home_path() -> Path:
    return Path(os.environ.get("BORDERGATE_HOME") or user_data_path("bordergate")).expanduser()


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
