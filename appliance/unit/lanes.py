"""The console's `lanes.toml`: each lane's name, and where its daemon listens."""

import re
import tomllib

import tomli_w

from appliance.errors import BordergateError
from appliance.text import decoded
from appliance.unit.home import Home
from engines.files import write_atomically
from rules.typed import toml_advice

_ADDRESS = re.compile(r"([\w.-]+|\[[\da-fA-F:.]+\]):\d{1,5}")


def read_lanes(home: Home) -> dict[str, str]:
    text = decoded(home.lanes.read_bytes()) if home.lanes.exists() else ""
    try:
        lanes = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BordergateError(f"{home.lanes}: {toml_advice(error, text)}.") from error
    for name, address in lanes.items():
        if not (isinstance(address, str) and _ADDRESS.fullmatch(address.strip())):
            raise BordergateError(
                f'{home.lanes}: {name}: write only lines like "Gate 7" = "host:port".'
            )
    return {name: address.strip() for name, address in lanes.items()}


def add_lane(home: Home, name: str, host: str, port: int) -> None:
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    if not _ADDRESS.fullmatch(address):
        raise BordergateError(f"{host}: give a host name or an IP address alone.")
    lanes = read_lanes(home) | {name: address}
    if other := next((each for each in lanes if each != name and lanes[each] == address), None):
        raise BordergateError(f"{address} is {other} in {home.lanes}. Give another host or port.")
    write_atomically(home.lanes, tomli_w.dumps(lanes).encode())
