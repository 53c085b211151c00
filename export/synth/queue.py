"""The demo's queue: the four travellers with chips in their passports, and a forger."""

from dataclasses import replace
from datetime import date

from appliance.images.encode import jpeg
from export.synth import chips, travellers
from export.synth.pki import Signer
from export.synth.specimen import passport_page
from export.synth.travellers import Traveller


def demo_queue(today: date, signer: Signer) -> list[tuple[Traveller, dict[str, bytes]]]:
    own, other = travellers.holder_portrait(), travellers.impostor_portrait()
    face, holder = chips.dg2(chips.portrait_file(own)), travellers.valid_holder(today)
    valid, expired = (
        chips.chip_files(each.mrz, face, signer, today)
        for each in (holder, travellers.expired_holder(today))
    )
    queue = travellers.travellers(today)
    forger = replace(
        queue[1],
        name="tampered",
        story="the impostor, with her own portrait on the page and in the chip",
        document=jpeg(travellers.on_a_desk(passport_page(holder, other))),
    )
    return [
        *((each, expired if each.name == "expired" else valid) for each in queue),
        (forger, valid | {"DG2.bin": chips.dg2(chips.portrait_file(other))}),
    ]
