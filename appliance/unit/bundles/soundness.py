"""Whether an unpacked bundle is still what a trusted signer signed."""

from pathlib import Path

from appliance.errors import BordergateError, InputError
from appliance.unit.bundles.archive import Signed, first_difference
from appliance.unit.bundles.keys import Keys
from appliance.unit.home import Home

MEND = "Install a bundle again, or run `bordergate bundle rollback`."


def fault_in(home: Home, folder: Path) -> str | None:
    try:
        signed = Signed.unpacked_in(folder)
    except InputError:
        return "its manifest is missing or damaged"
    if signed.id != folder.name:
        return "its manifest is another bundle's"
    if name := first_difference(signed.manifest, folder):
        return f"{name} is missing, changed or added"
    if signed.signer not in Keys(home.keys).trusted():
        return "this unit no longer trusts its signer"
    return None


def require_sound(home: Home) -> None:
    if fault := fault_in(home, home.site):
        raise BordergateError(f"{home.site}: {fault}. {MEND}")
