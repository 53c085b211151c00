"""A unit's whole day, in a network namespace with only loopback, under strace."""

import os
import re
import shutil
import subprocess
import sys
from ipaddress import ip_address

import pytest

pytestmark = pytest.mark.slow
_ADDRESS = re.compile(r'inet_addr\("([^"]+)"|inet_pton\(AF_INET6, "([^"]+)"')
_NAME_LOOK_UP = re.compile(r"htons\((53|5353|5355)\)|systemd/resolve|avahi|/etc/resolv\.conf")


def attempts(program, tmp_path, **environment):
    if not shutil.which("strace") or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("this needs strace, ip and a user namespace")
    calls = "trace=connect,sendto,sendmsg,sendmmsg,open,openat"
    traced = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", calls, "-o", tmp_path / "trace"]
    apart = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    subprocess.run(
        [*apart, *traced, sys.executable, *program], env=os.environ | environment, check=True
    )

    def is_outward(line):
        addresses = (ip_address(four or six) for four, six in _ADDRESS.findall(line))
        return _NAME_LOOK_UP.search(line) or not all(each.is_loopback for each in addresses)

    lines = (tmp_path / "trace").read_text(errors="replace").splitlines()
    return [*filter(is_outward, lines)], lines


@pytest.mark.parametrize(
    "call", ["gethostbyname('unit.invalid')", "socket().connect(('192.0.2.1', 9))"]
)
def test_an_attempt_would_be_seen(tmp_path, call):
    program = f"import socket\ntry: socket.{call}\nexcept OSError: pass"
    assert attempts(["-c", program], tmp_path)[0]


def test_a_whole_day_attempts_no_connection_and_no_name_look_up(
    text_unit, liveness_pack, files, tmp_path_factory, tmp_path
):
    home = tmp_path_factory.mktemp("day")
    shutil.copytree(text_unit.models, home / "models")
    day = ["-m", "tests.faults.day", *map(str, files)]
    outward, lines = attempts(day, tmp_path, BORDERGATE_HOME=str(home))
    assert outward == []
    assert any("127.0.0.1" in line for line in lines)
