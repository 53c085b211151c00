"""The log on standard error. An exception's message could quote a document, so none is shown."""

import logging
import resource
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

_log = logging.getLogger(__name__)


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:  # noqa: N802
        return f"Traceback of {ei[0].__name__}:\n{''.join(traceback.format_tb(ei[2]))}".rstrip()

    def format(self, record: logging.LogRecord) -> str:
        # Libraries put the exception into the message too.
        if record.exc_info and not record.name.startswith("appliance"):
            record.msg, record.args = f"{record.name} failed", None
        return super().format(record)


def keep_private(who: str = "") -> None:
    """For a process that sees travellers: its log, its crashes and its core file."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(f"%(asctime)s %(levelname)s {who}%(message)s"))
    logging.basicConfig(handlers=[handler])
    sys.excepthook = lambda *raised: _log.critical("crashed", exc_info=raised)
    threading.excepthook = lambda raised: _log.critical("crashed", exc_info=raised.exc_value)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # That limit does not bind a handler such as apport. This leaves all memory out of its dump.
    with suppress(OSError):
        Path("/proc/self/coredump_filter").write_text("0")
