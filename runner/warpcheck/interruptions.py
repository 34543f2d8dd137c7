"""Ctrl-C, SIGTERM and a closed terminal all raise KeyboardInterrupt, and only once: a second signal, such as timeout(1)
sends, must not cut short the ending of children or the writing of results."""

import signal
import threading
from typing import NoReturn

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

happened = threading.Event()


def ignore() -> None:
    for number in _SIGNALS:
        signal.signal(number, lambda *_: None)  # children would inherit SIG_IGN


def _interrupt(*_: object) -> NoReturn:
    ignore()
    happened.set()
    raise KeyboardInterrupt


def listen() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
