"""`python -m tests.fuzz TARGET SECONDS`: atheris on one parser. `make fuzz` runs them all."""

import os
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(
    include=["appliance.chip", "appliance.document", "asn1crypto", "rules"]
):
    from tests.fuzz import targets

_PUBLIC = {
    "security_object": "*/EF_SOD.bin",
    "com": "*/EF_COM.bin",
    "mrz": "*/DG1.bin",
    "dg2": "*/DG2*.bin",
    "trust_file": "*/*.c[er][rt]",
    "seal": "vds/*.bin",
    "boarding_pass": "bcbp/*.txt",
}
name, seconds = sys.argv[1:]
utopia = targets.world()[0]
seeds = list(targets.samples()[name])
if name == "trust_file":
    seeds.append(utopia.list_signer.master_list([utopia.root], targets.TODAY))
if name == "mrz":
    seeds.append("|".join(targets.LINES).encode())
if (data := os.environ.get("BORDERGATE_TEST_DATA")) and name in _PUBLIC:
    seeds += [path.read_bytes() for path in Path(data, "chip_and_seals").glob(_PUBLIC[name])]
corpus = Path(".cache/fuzz", name)
corpus.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds):
    (corpus / f"seed-{number}").write_bytes(seed)
options = [f"-max_total_time={seconds}", "-timeout=5", f"-artifact_prefix={corpus}-"]
atheris.Setup([sys.argv[0], *options, str(corpus)], lambda data: targets.run(name, data))
atheris.Fuzz()
