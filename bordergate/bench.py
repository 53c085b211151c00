"""`bordergate bench`."""

import re
import socket
from dataclasses import asdict
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperGroup

from bordergate.compare import compare
from bordergate.doctor import Camera, show_findings
from bordergate.options import Backend, Json
from bordergate.output import GOOD, NOT_GOOD, emit, say, table, track
from bordergate.verify import DOCUMENT, LIVE, SeveralFilesEach

if TYPE_CHECKING:
    from appliance.document.scan import Scan
    from appliance.images.footage import Footage
    from appliance.unit.acceptance.report import Report
    from appliance.unit.acceptance.stages import StageSummary
    from appliance.unit.home import Home
    from appliance.unit.settings import Settings

_SOAK_S, _LONGEST_SOAK_S = 600, 72 * 3600
_SECONDS = {"s": 1, "m": 60, "h": 3600}


class _Group(SeveralFilesEach, TyperGroup):
    pass


app = typer.Typer(cls=_Group, invoke_without_command=True)
app.command()(compare)


def _duration_s(text: str) -> float:
    units = r"s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?"
    if not (match := re.fullmatch(rf"(\d+(?:[.,]\d\d?)?) *({units})", text.strip().lower())):
        raise typer.BadParameter(f"{text!r}: give a number and its unit, such as 30s, 10m or 2h")
    seconds = float(match[1].replace(",", ".")) * _SECONDS[match[2][0]]
    if not 1 <= seconds <= _LONGEST_SOAK_S:
        raise typer.BadParameter("a soak lasts from 1s to 72h")
    return seconds


def _workload(document: list[Path] | None, live: list[Path] | None) -> tuple["Scan", "Footage"]:
    from appliance.document.scan import Scan
    from appliance.images.file import ImageFile
    from appliance.images.footage import Stills, footage_from
    from export.synth.travellers import travellers

    if document and live:
        return Scan.read(document), footage_from(live)
    holder = travellers(date.today())[0]
    frames = Stills.of([ImageFile("frame", frame) for frame in holder.frames])
    return Scan([ImageFile("page", holder.document)]), frames


def _show_stages(summaries: list["StageSummary"]) -> None:
    table(
        ["Stage", "p50 ms", "p95 ms", "p99 ms", "Budget ms", "At p95"],
        (
            [
                each.stage,
                *(f"{ms:.1f}" for ms in (each.p50_ms, each.p95_ms, each.p99_ms, each.budget_ms)),
                ("within", "green") if each.within_budget else ("over", "red"),
            ]
            for each in summaries
        ),
    )


def _time_stages(
    home: "Home", settings: "Settings", scan: "Scan", footage: "Footage", runs: int
) -> tuple[list["StageSummary"], str]:
    from appliance.audit.log import AuditLog
    from appliance.lane.offline import OfflineLane
    from appliance.unit.acceptance.stages import idle_checks, summarise

    # Beside the real log, since the time of a durable write depends on the disk.
    with TemporaryDirectory(dir=home.path) as folder, AuditLog(Path(folder) / "audit.db") as log:
        lane, today = OfflineLane(home, settings, log), date.today()
        first, _ = lane.verify(scan, footage, today)
        answers = [lane.verify(scan, footage, today)[0] for _ in track(range(runs), "Timing")]
    for check in idle_checks(first):
        warning = f"These times may be low. {check.name} was {check.result}: {check.reason}"
        say(warning, "yellow", stderr=True)
    return summarise(answers), first.backend


def _write(report: "Report", out: Path) -> list[Path]:
    """Under the unit's name and the time, so that many units and runs can share a folder."""
    from bordergate.acceptance_page import page
    from engines.files import write_atomically

    stem = re.sub(r"[^\w-]+", "-", report.unit).strip("-")[:40] + f"-{report.at:%Y%m%dT%H%M%SZ}"
    paths = [out / f"{stem}.json", out / f"{stem}.html"]
    write_atomically(paths[0], report.model_dump_json(indent=1).encode())
    write_atomically(paths[1], page(report).encode())
    return paths


def _show_report(report: "Report", paths: list[Path]) -> None:
    _show_stages(report.stages)
    say()
    show_findings([*report.criteria, *(each for each in report.doctor if each.result != "ok")])
    verdict, style = ("PASS", "bold green") if report.passed else ("FAIL", "bold red")
    say(f"{verdict}; warnings: {len(report.having('warning'))}", style)
    say("\n".join(map(str, paths)) or "Give --out DIR to keep a report.")


@app.callback()
def bench(
    context: typer.Context,
    document: Annotated[list[Path] | None, DOCUMENT] = None,
    live: Annotated[list[Path] | None, LIVE] = None,
    runs: Annotated[int, typer.Option(min=1, max=100_000, help="How many to time.")] = 200,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Run acceptance, and write its report."),
    ] = None,
    soak: Annotated[
        float | None,
        typer.Option(
            parser=_duration_s, metavar="TIME", help="Acceptance's heat soak. Default: 10m."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The unit's. Default: the host name.")] = None,
    camera: Camera = None,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Time each stage against its budget; with --out or --soak, run the whole acceptance test."""
    from appliance.unit.home import Home

    if context.invoked_subcommand:
        return
    if bool(document) != bool(live):
        raise typer.BadParameter("give both --document and --live, or neither")
    if (name or camera) and not (out or soak):
        raise typer.BadParameter("--name and --camera belong to acceptance: add --out DIR")
    home, subject = Home(), "your files" if live else "a synthetic traveller"
    settings, (scan, footage) = home.settings(backend=backend).isolated(), _workload(document, live)
    if not (out or soak):
        summaries, in_use = _time_stages(home, settings, scan, footage, runs)
        if as_json:
            for summary in summaries:
                emit(asdict(summary) | {"runs": runs, "backend": in_use})
        else:
            say(f"{runs} verifications of {subject}, {in_use}")
            _show_stages(summaries)
        return

    from bordergate.acceptance import Plan, accept
    from bordergate.scratch import unwind_on_termination

    unwind_on_termination()
    if out:
        # Found out now, and not after the soak.
        out.mkdir(parents=True, exist_ok=True)
        TemporaryDirectory(dir=out).cleanup()
    pictures = [page.data for page in scan.pages], footage.contents()
    plan = Plan(name or socket.gethostname(), subject, *pictures, runs, soak or _SOAK_S, camera)
    report = accept(home, settings, plan)
    paths = _write(report, out) if out else []
    if as_json:
        emit(report.model_dump(mode="json") | {"paths": [*map(str, paths)]})
    else:
        _show_report(report, paths)
    raise typer.Exit(GOOD if report.passed else NOT_GOOD)
