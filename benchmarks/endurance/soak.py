"""Eight clients at once, each with travellers of its own. One in twenty has five frames."""

from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median
from typing import Any

import psutil

from appliance.api.client import Client
from appliance.unit.home import Home
from benchmarks.endurance.crowd import Person, crowd, faults_in_the_log
from bordergate.scratch import DAEMON_LOG, running_daemon

CLIENTS, _EACH_HAS, MOST_GROWTH_PERCENT = 8, 3, 5


def _queue(home: Home, people: list[Person], count: int) -> list[tuple[int, str, Person]]:
    answered = []
    with Client(home.socket) as client:
        for number in range(count):
            person = people[number % len(people)]
            frames = person.frames if number % 20 == 0 else person.frames[:1]
            answer = client.verify([person.page], frames, timeout_s=120)
            decision = answer.decision if person.is_answered_by(answer) else "another's"
            answered.append((answer.audit_id or 0, decision, person))
    return answered


def _use(processes: list[psutil.Process]) -> dict[str, float]:
    return {
        f"{name}_{what}": value
        for name, process in zip(("daemon", "worker"), processes, strict=True)
        for what, value in [("mb", process.memory_info().rss / 1e6), ("fds", process.num_fds())]
    }


def run(home: Home, count: int) -> dict[str, Any]:
    """The first tenth is warm-up. Growth is from the median of the second to that of the last."""
    home.config.write_text('profile = "demo"\ndeadline_ms = 60000')
    people, samples = crowd(CLIENTS * _EACH_HAS), []
    with running_daemon(home) as (_, daemon), ThreadPoolExecutor(CLIENTS) as pool:
        processes = [supervisor := psutil.Process(daemon.pid), *supervisor.children()]
        shares = (people[n::CLIENTS] for n in range(CLIENTS))
        queues = [pool.submit(_queue, home, share, count // CLIENTS) for share in shares]
        while not (samples and wait(queues, 0.5, "FIRST_COMPLETED").done):
            samples.append(_use(processes))
        answered = [each for queue in queues for each in queue.result()]
        faults = ["the worker was replaced"] * (supervisor.children() != processes[1:])
    faults += faults_in_the_log(home, answered)
    faults += ["an error was logged"] * ("ERROR" in (home.path / DAEMON_LOG).read_text())
    tenth = max(len(samples) // 10, 1)
    early, late = samples[tenth : 2 * tenth] or samples, samples[-tenth:]
    use = {k: [round(median(s[k] for s in part), 1) for part in (early, late)] for k in samples[0]}
    grown = [k for k, (was, now) in use.items() if now / was >= 1 + MOST_GROWTH_PERCENT / 100]
    admits = sum(decision == "admit" for _, decision, _ in answered)
    found = {"verifications": len(answered), "admits": admits, **use}
    return found | {"missed": grown, "faults": faults[:20]}
