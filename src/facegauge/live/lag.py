"""Drops part of a live stream when the machine cannot decode all of it, so that lag cannot grow."""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

_WINDOW = 2.0  # seconds over which the reader is judged
_MOST_LAG = 1.0  # seconds
_IDLE = 0.25  # a reader that waits for the network for this share of the time is not behind


def keeping_up(packets: Iterator[Any], clock: Callable[[], float] = monotonic) -> Iterator[Any]:
    """Passes PyAV's packets on. After falling behind, it skips to a key frame near the present."""
    promptest = float("inf")  # the least difference so far between our clock and the stream's
    began = asked = clock()
    waited, skipping = 0.0, False
    for packet in packets:
        now = clock()
        waited += now - asked
        if packet.pts is not None:
            offset = now - float(packet.pts * packet.time_base)
            promptest = min(promptest, offset)
            if now - began >= _WINDOW:
                if waited > _IDLE * (now - began):  # any difference is the camera's own clock
                    promptest = offset
                skipping |= offset - promptest > _MOST_LAG
                began, waited = now, 0.0
            skipping &= not (packet.is_keyframe and offset - promptest <= _MOST_LAG)
        if not skipping:
            yield packet
        asked = clock()
