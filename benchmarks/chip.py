"""Passive authentication against one face embedding on ONNX Runtime, in one run."""

from datetime import date
from functools import partial

from appliance.chip.authentication import authenticate, chip_checks
from appliance.chip.files import ChipFiles
from appliance.chip.trust.keeping import import_source, read_root
from appliance.chip.trust.sources import read_source, source_of
from appliance.chip.trust.store import TrustStore, open_store
from appliance.document.mrz.parse import parse
from appliance.unit.home import Home
from benchmarks.data import data_folder, median_ms
from bordergate.output import say, table
from bordergate.scratch import scratch_home
from export.synth import chips, travellers
from export.synth.pki import Utopia, new_key

# The keys of a country signer and of its document signer.
KEYS = [
    ("RSA4096", "RSA2048"),
    ("RSA6144", "RSA3072"),
    ("BrainpoolP384R1", "BrainpoolP256R1"),
    ("BrainpoolP512R1", "BrainpoolP384R1"),
    ("BrainpoolP512R1", "BrainpoolP512R1"),
]
TODAY = date(2026, 12, 1)


def examine(files: ChipFiles, store: TrustStore, lines: list[str]) -> None:
    checks = chip_checks(files, authenticate(files, store, TODAY), parse(lines, TODAY))
    assert [check.name for check in checks if check.result != "passed"] == ["chip_clone"]


def main() -> None:
    lists, lines = (
        data_folder() / "chip_and_seals/csca-master-lists",
        travellers.valid_holder(TODAY).mrz,
    )
    face = chips.dg2(chips.portrait_file(travellers.holder_portrait()))
    with scratch_home(Home()) as home:
        german = read_source(lists / "DE_ML_2026-05-28-08-28-45.ml")
        import_source(home, german, TODAY, read_root(lists / "DE_ROOT_CA_CSCA07.cer"))
        embedder, rows = home.engines("onnxruntime").warm("face_embedder")["face_embedder"], []
        for root_key, signer_key in KEYS:
            utopia = Utopia(TODAY, new_key(root_key))
            import_source(home, source_of(utopia.trusted()), TODAY)
            signer = utopia.root.certify(utopia.terms("DS"), new_key(signer_key))
            files = ChipFiles.of(chips.chip_files(lines, face, signer, TODAY).items(), None)
            ours = median_ms(partial(examine, files, open_store(home.trust), lines), 200)
            theirs = median_ms(embedder.infer, 50)
            rows.append(
                [root_key, signer_key, *(f"{x:.2f}" for x in (ours, theirs, ours / theirs))]
            )
    say("With the German list loaded, and no signer or verdict cached; medians in ms")
    table(["Country signer", "Document signer", "Authentication", "Embedding", "Ratio"], rows)


if __name__ == "__main__":
    main()
