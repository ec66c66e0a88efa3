"""What a service manager expects: plain log lines, and an orderly end on a signal."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def running_unattended() -> Iterator[None]:
    """Logs to standard error, and leaves the block quietly on Ctrl-C, SIGTERM or SIGHUP."""
    log, handler = logging.getLogger("facegauge"), logging.StreamHandler()
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "  # systemd adds its own
    handler.setFormatter(logging.Formatter(f"{stamp}%(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        stack.callback(log.removeHandler, handler)
        on_main = threading.current_thread() is threading.main_thread()
        for name in ("SIGTERM", "SIGHUP") if on_main else ():
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # not under nohup
                stack.callback(signal.signal, number, signal.signal(number, _interrupt))
        yield


def _interrupt(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # a closing terminal sends two
    raise KeyboardInterrupt
