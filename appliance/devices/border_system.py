"""The look-up in a border system. Only a plain "clear", in time, passes."""

import math
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from appliance.unit.settings import Endpoint
from rules.checks import Check, Prompt, Result
from rules.profile import BORDER_SYSTEM


def _check(result: Result, code: str, reason: str, prompt: Prompt | None = None) -> Check:
    return Check(BORDER_SYSTEM, result, code, reason, prompt=prompt, level="required")


_TIMED_OUT = _check(Result.ABORTED, "timed_out", "The border system did not answer in time.")


@dataclass(frozen=True)
class LookUp:
    answer: Future[Check]
    until_s: float

    def check(self, deadline: float = math.inf) -> Check:
        try:
            return self.answer.result(max(min(self.until_s, deadline) - time.monotonic(), 0))
        except TimeoutError:
            return _TIMED_OUT


class BorderSystem:
    def __init__(self, endpoint: Endpoint) -> None:
        # Imported here because most units have no look-up, and httpx is slow to load.
        from appliance.devices import endpoint as http

        self._endpoint, self._client = endpoint, http.client_for(endpoint)
        self._http = http

    def ask(self, holder: Mapping[str, str]) -> LookUp:
        until_s = time.monotonic() + self._endpoint.timeout_ms / 1000
        return LookUp(self._http.in_the_background(lambda: self._answer(holder, until_s)), until_s)

    def _answer(self, holder: Mapping[str, str], until_s: float) -> Check:
        try:
            reply = self._http.post_by(self._client, str(self._endpoint.url), holder, until_s)
            said = reply.raise_for_status().json()
            result = said["result"]
        except Exception as error:
            if time.monotonic() >= until_s:
                return _TIMED_OUT
            reason = f"The border system gave no usable answer ({self._http.cause_of(error)})."
            return _check(Result.ABORTED, "error", reason)
        if time.monotonic() > until_s:
            return _TIMED_OUT
        if result == "clear":
            return _check(Result.PASSED, "ok", "The border system has nothing against this.")
        reason = f"The border system asks for an officer. {str(said.get('reason', ''))[:500]}"
        return _check(Result.FAILED, "hit", reason.strip())

    def check(self, asked: LookUp | None, others: Sequence[Check], deadline: float) -> Check:
        """With no MRZ, nothing was asked: what would mend the MRZ mends this too."""
        if asked is None:
            prompt = next((check.prompt for check in others if check.name == "mrz"), None)
            return _check(Result.UNDETERMINED, "not_asked", "There was no MRZ to look up.", prompt)
        return asked.check(deadline)
