"""Keeps a daemon busy for a set time, and notes how it and the machine hold up."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from statistics import median

from appliance.answer import Answer
from appliance.api.client import LaneError
from appliance.unit.acceptance.sensors import Reading

_SAMPLES, _SHORTEST_SAMPLE_S = 120, 0.25
_PAUSE_AFTER_ERROR_S = 0.2


@dataclass(frozen=True)
class Sample:
    at_s: float
    median_ms: float | None  # of the verifications since the sample before
    reading: Reading


@dataclass(frozen=True)
class Soak:
    seconds: float
    answered: int
    wrong: int  # no answer, or not the first one's
    samples: list[Sample]

    @property
    def a_minute(self) -> float:
        return 60 * self.answered / self.seconds


def verdicts(answer: Answer) -> object:
    return answer.decision, [(check.name, check.result) for check in answer.checks]


def soak(
    verify: Callable[[], Answer],
    first: Answer,
    read: Callable[[], Reading],
    seconds: float,
    callers: int,
    progress: Callable[[float], None],
) -> Soak:
    """With two callers, the next traveller is always waiting. Memory does not grow with time."""

    def attempt() -> Answer | None:
        try:
            return verify()
        except LaneError:
            time.sleep(_PAUSE_AFTER_ERROR_S)
            return None

    every_s = max(seconds / _SAMPLES, _SHORTEST_SAMPLE_S)
    samples: list[Sample] = []
    times_ms: list[float] = []
    running: set[Future[Answer | None]] = set()
    answered, wrong, now_s, started = 0, 0, 0.0, time.monotonic()
    read()
    with ThreadPoolExecutor(callers) as pool:
        while now_s < seconds or running:
            if now_s < seconds:
                running |= {pool.submit(attempt) for _ in range(callers - len(running))}
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for answer in (future.result() for future in done):
                wrong += answer is None or verdicts(answer) != verdicts(first)
                if answer:
                    answered += 1
                    times_ms.append(answer.ms)
            now_s = time.monotonic() - started
            if now_s >= (samples[-1].at_s if samples else 0) + every_s:
                middle = round(median(times_ms), 2) if times_ms else None
                samples.append(Sample(round(now_s, 2), middle, read()))
                times_ms.clear()
                progress(now_s)
    return Soak(round(now_s, 2), answered, wrong, samples)
