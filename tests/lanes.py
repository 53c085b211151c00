"""Real daemons with pages, and the services around them, for the tests of a lane."""

import json
import re
import socket
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue
from threading import Event, Thread

import httpx
import pytest
import tomli_w
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from appliance.api.caller import Caller, Role
from appliance.api.channel import local_channel
from appliance.api.console_client import ConsoleClient
from appliance.api.v1 import bordergate_pb2 as pb
from bordergate.scratch import running_daemon
from kiosk_ui.accounts import Accounts
from tests.support import eventually, records

PASSWORD = "correct horse battery"
_FREE = (pb.PHASE_IDLE, pb.PHASE_CLEARED)


def staff(name, *roles):
    return Caller(name, frozenset(map(Role, roles)))


OFFICER, TECHNICIAN = staff("officer one", "officer"), staff("tech", "technician")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class RunningLane:
    def __init__(self, home, profile="demo", **settings):
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        table = {"profile": profile, "deadline_ms": 60_000, **settings}
        home.config.write_text(tomli_w.dumps(table))

    def __enter__(self):
        self._stack = ExitStack()
        daemon = running_daemon(self.home, "--port", str(self.port))
        self.client, self.process = self._stack.enter_context(daemon)
        self.channel = self._stack.enter_context(local_channel(self.home.socket))
        self.console = ConsoleClient(self.channel)
        eventually(
            lambda: "models: " in self.log.rpartition("pages: ")[2] and "pages: " in self.log
        )
        return self

    def __exit__(self, *_):
        self._stack.close()
        assert "Traceback" not in self.log, self.log

    @property
    def log(self):
        return (self.home.path / "daemon.log").read_text()

    def records(self, transaction=None):
        """Of travellers."""
        rows = records(self.home, "verification", "ruling", "door", "abandoned", "case_expired")
        return [row for row in rows if transaction in (None, row["transaction"])]

    def story(self, transaction=None):
        return [
            (row["kind"], row.get("decision") or row.get("result") or row.get("reason"))
            for row in self.records(transaction)
        ]

    def overview(self, is_watching=False):
        return self.console.watch(OFFICER, is_watching=is_watching)

    def case_of(self, transaction):
        def found():
            return [case for case in self.overview().cases if case.transaction == transaction]

        eventually(found)
        return self.console.case(OFFICER, found()[0].case_id)

    def refer(self):
        """Somebody asks for help. Gives their case."""
        with self.client.session() as call:
            call.send_action("help")
            until(call, "referred")
        return self.case_of(call.session_id)

    def wait_until_free(self):
        eventually(lambda: self.overview().phase in _FREE)

    def clear(self):
        """Sends away whoever a test has left waiting."""

        def is_clear():
            overview = self.overview()
            for case in overview.cases:
                self.console.rule(OFFICER, case.case_id, "refuse", "traveller_left")
            return overview.phase in _FREE and not overview.cases

        eventually(is_clear)


def until(call, *phases):
    """The first update in one of these phases."""
    return next(update for update in call if update.phase in phases)


@contextmanager
def repeating(act, every_s=1 / 15):
    done = Event()

    def run():
        started = time.monotonic()
        while not done.is_set():
            act()
            done.wait(every_s - (time.monotonic() - started) % every_s)

    thread = Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def service(reply):
    """An HTTP server on loopback. `.reply` is a status and JSON; `.posts` has what it was sent."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self, status, body):
            content = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def do_POST(self):
            server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            server.headers = self.headers
            time.sleep(server.delay_s)
            self.answer(*server.reply)

        def do_GET(self):
            server.polled = self.path
            self.answer(200, {"passed": server.has_passed})

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.reset = lambda reply: vars(server).update(
            reply=reply, posts=[], delay_s=0, has_passed=True
        )
        server.reset(reply)
        server.url = f"http://127.0.0.1:{server.server_port}/lane"
        server.handle_error = lambda *_: None
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def with_accounts(home, *roles):
    """One for each role, and named for it."""
    for role in roles:
        Accounts(home.keys).add(role, [role], PASSWORD)
    return home


def csrf_in(response):
    return re.search(r'name="csrf" value="([^"]+)"', response.text)[1]


def logged_in(url, name, password=PASSWORD, **options):
    browser = httpx.Client(base_url=url, trust_env=False, timeout=60, **options)
    form = {"name": name, "password": password, "csrf": csrf_in(browser.get("/login"))}
    browser.outcome = browser.post("/login", data=form)
    browser.csrf = csrf_in(browser.get("/home", follow_redirects=True))
    return browser


def socket_of(browser, path, origin=None):
    url = str(browser.base_url)
    cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
    options = {"origin": origin or url, "additional_headers": cookies, "proxy": None}
    return connect(url.replace("http", "ws") + path, **options)


def close_code(socket):
    with pytest.raises(ConnectionClosed) as caught:
        while True:
            socket.recv(60)
    return caught.value.rcvd.code


@contextmanager
def queue_held(lane, places):
    """By calls that never send their request, and then vanish."""
    requests, calls = SimpleQueue(), []
    verify = "/bordergate.v1.Lane/Verify"

    def is_full():
        calls[:] = (each for each in calls if not each.done())
        for _ in range(places - len(calls)):
            calls.append(lane.channel.stream_unary(verify).future(iter(requests.get, None)))
        return "queue is full" in lane.channel.unary_unary(verify).future(b"").details()

    eventually(is_full)
    yield
    for each in calls:
        each.cancel()
    eventually(lambda: "0 pages" in lane.channel.unary_unary(verify).future(b"").details())
