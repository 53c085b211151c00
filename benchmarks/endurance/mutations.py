"""Sends the daemon spoiled images and requests, and holds each admit against the original."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import cycle, islice
from typing import Any

import grpc
import psutil
from asn1crypto import cms, parser

from appliance.api.caller import STAFF, Caller
from appliance.api.channel import local_channel
from appliance.api.v1 import bordergate_pb2 as pb
from appliance.chip.trust.keeping import import_source
from appliance.chip.trust.sources import source_of
from appliance.document.mrz.parse import parse
from appliance.document.mrz.reader import read_mrz
from appliance.document.page import open_pages
from appliance.images.file import ImageFile
from appliance.unit.home import Home
from benchmarks.endurance.crowd import faults_in_the_log
from benchmarks.endurance.mutants import Mutants
from bordergate.scratch import DAEMON_LOG, running_daemon
from export.synth.pki import Utopia
from rules.facts import Mrz

_LIMIT_S = 30
_REFUSALS = ("INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION")


def _signed_bytes(files: Mapping[str, bytes]) -> set[bytes]:
    """Whatever the files are called. This parses apart from the unit's own code."""
    found = {data[: parser.peek(data)] for data in files.values() if data[:1] in (b"\x61", b"\x75")}
    for sod in (data for data in files.values() if data[:1] == b"\x77"):
        signed = cms.ContentInfo.load(parser.parse(sod)[4])["content"]
        found.add(signed["encap_content_info"]["content"].contents)
        found |= {each["signed_attrs"].contents for each in signed["signer_infos"]}
        found |= {each.chosen["tbs_certificate"].contents for each in signed["certificates"]}
    return found


def _values(mrz: object) -> object:
    return (
        {name: field.value for name, field in mrz.fields.items()} if isinstance(mrz, Mrz) else mrz
    )


class _Trial:
    def __init__(self, home: Home, channel: grpc.Channel, mutants: Mutants) -> None:
        self._engines, self._channel, self._mutants = home.engines(), channel, mutants
        self._fields = _values(parse(mutants.holder.mrz, date.today()))
        self._known_pages: set[bytes] = set()
        self.outcomes: Counter[str] = Counter()

    def _differences(self, request: pb.VerifyRequest) -> Iterator[str]:
        if (pages := b"".join(request.documents)) not in self._known_pages:
            files = [ImageFile("page", each) for each in request.documents]
            reading, _ = read_mrz(self._engines, open_pages(self._engines, files), date.today())
            if _values(reading.fact) != self._fields:
                yield f"admitted as {_values(reading.fact)}, {len(request.chip)} chip files"
            self._known_pages = self._known_pages or {pages}
        if request.chip and _signed_bytes(request.chip) != _signed_bytes(self._mutants.chip):
            yield "admitted with other signed bytes"

    def send(self, data: bytes, call: str = "Lane/Verify") -> Iterator[str]:
        staff = Caller("mutant", frozenset(STAFF)).metadata if call != "Lane/Verify" else ()
        try:
            reply = self._channel.unary_unary(f"/bordergate.v1.{call}")(data, 2 * _LIMIT_S, staff)
        except grpc.RpcError as error:
            self.outcomes[error.code().name] += 1
            if error.code().name not in _REFUSALS and "deserializing" not in error.details():
                yield f"{call}: {error.code().name}: {error.details()}"
            return
        if staff:
            self.outcomes["answered"] += 1
            return
        answer = pb.VerifyResponse.FromString(reply)
        self.outcomes[pb.Decision.Name(answer.decision)] += 1
        failures = ("deadline", "worker_lost", "error")
        yield from {f"{c.code}: {c.reason}" for c in answer.checks if c.code in failures}
        if answer.decision == pb.DECISION_ADMIT:
            yield from self._differences(pb.VerifyRequest.FromString(data))


def run(home: Home, count: int, seed: int = 9) -> dict[str, Any]:
    home.config.write_text(f'profile = "demo"\ndeadline_ms = {_LIMIT_S * 1000}')
    utopia = Utopia(date.today())
    import_source(home, source_of(utopia.trusted()), date.today())
    mutants, faults = Mutants(utopia.document_signer, seed), []
    with running_daemon(home) as (client, daemon), local_channel(home.socket) as channel:
        trial, workers = _Trial(home, channel, mutants), psutil.Process(daemon.pid).children()
        faults += [*trial.send(mutants.original()), *trial.send(mutants.original(False))]
        faults += ["the original is not admitted"] * (trial.outcomes.pop("DECISION_ADMIT", 0) != 2)
        for number, (kind, mutant) in enumerate(islice(cycle(mutants.kinds.items()), count)):
            found = [*trial.send(mutant())]
            if kind.startswith("request"):
                call, data = mutants.other_call()
                found += trial.send(data, call)
            faults += (f"{number}, {kind}: {each}" for each in found)
            client.wait_until_ready()
        faults += ["the worker was replaced"] * (psutil.Process(daemon.pid).children() != workers)
    faults += faults_in_the_log(home, [])
    faults += ["a crash was logged"] * ("CRITICAL" in (home.path / DAEMON_LOG).read_text())
    return {"mutants": count, "outcomes": trial.outcomes, "faults": faults[:50]}
