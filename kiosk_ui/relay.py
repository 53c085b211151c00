"""Between a traveller's browser and the lane. Every key that the browser gets is named here."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import cycle

from fastapi import WebSocket, WebSocketDisconnect
from fastapi.concurrency import iterate_in_threadpool, run_in_threadpool
from pydantic import Base64Bytes, BaseModel, Field, ValidationError

from appliance.api.channel import LaneError
from appliance.api.session_call import Action, SessionCall, Update
from kiosk_ui.site import Sample
from rules.checks import Result

_FRAME_S, _PAIRING_CHECK_S = 1 / 15, 2
# So that each screen of a sample traveller can be seen.
_SAMPLE_PAUSE_S = 1.2


class _Said(BaseModel, extra="forbid"):
    action: Action | None = None
    boarding_pass: str = Field("", max_length=4000)
    page: Base64Bytes | None = None
    sample: str = ""


def shown(update: Update) -> dict[str, object]:
    message, fittings = update.message, update.message.fittings
    return {
        "phase": update.phase,
        "prompt": message.prompt,
        "text": message.prompt_text,
        "attempt": message.attempt,
        "secondsLeft": round(message.seconds_left) if message.HasField("seconds_left") else None,
        "canExtend": message.can_extend,
        "isClosed": message.is_closed,
        "isBusy": message.is_busy,
        "framesSeen": message.frames_seen,
        "lane": {
            "name": fittings.name,
            "kind": fittings.kind,
            "operator": fittings.operator,
            "usesBrowserCamera": fittings.uses_browser_camera,
            "hasOwnCamera": fittings.has_own_camera,
            "hasNoReader": fittings.has_no_reader,
            "asksBorderSystem": fittings.asks_border_system,
            "keepsPictures": fittings.keeps_pictures,
        },
    }


class Relay:
    def __init__(self, socket: WebSocket, call: SessionCall, samples: Mapping[str, Sample]) -> None:
        self._socket, self._call, self._samples = socket, call, samples
        self._phase = "idle"
        self._playing: asyncio.Task[None] | None = None

    async def run(self, is_paired: Callable[[], bool]) -> None:
        """Until either end goes. The browser then connects again."""
        jobs = (self._to_the_browser(), self._to_the_lane(), self._while(is_paired))
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._call.close()
            tasks += [self._playing] if self._playing else []
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        with suppress(RuntimeError, WebSocketDisconnect):
            await self._socket.close()

    async def _while(self, condition: Callable[[], bool]) -> None:
        while condition():
            await asyncio.sleep(_PAIRING_CHECK_S)

    async def _to_the_browser(self) -> None:
        last_preview = b""
        with suppress(LaneError):
            async for update in iterate_in_threadpool(iter(self._call)):
                self._phase = update.phase
                await self._socket.send_json(shown(update))
                if (preview := update.message.preview) and preview != last_preview:
                    await self._socket.send_bytes(last_preview := preview)

    async def _to_the_lane(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if frame := message.get("bytes"):
                self._call.send_frames(frame)
                continue
            with suppress(ValidationError):
                said = _Said.model_validate_json(message.get("text") or "")
                await run_in_threadpool(self._pass_on, said)
                if said.sample in self._samples and (not self._playing or self._playing.done()):
                    self._playing = asyncio.create_task(self._play(self._samples[said.sample]))

    def _pass_on(self, said: _Said) -> None:
        if said.action:
            self._call.send_action(said.action)
        if said.boarding_pass:
            self._call.send_boarding_pass(said.boarding_pass)
        if said.page:
            self._call.send_document([said.page])

    async def _play(self, sample: Sample) -> None:
        self._call.send_action("start")
        await self._socket.send_bytes(sample.page)
        await asyncio.sleep(_SAMPLE_PAUSE_S)
        if self._phase != "document":
            return
        self._call.send_document([sample.page], chip=sample.chip, clone_check=Result.PASSED)
        for number, frame in enumerate(cycle(sample.frames)):
            await self._socket.send_bytes(frame)
            await asyncio.sleep(_FRAME_S)
            if number * _FRAME_S > _SAMPLE_PAUSE_S:
                if self._phase != "face":
                    return
                self._call.send_frames(frame)
