"""A simulated stream of 15 frames a second, with a key frame every two seconds."""

from types import SimpleNamespace

import pytest

from facegauge.live.lag import keeping_up


def lags(decoding, arrival):
    """How late each frame that is decoded is, over two minutes."""
    now = [0.0]

    def network():
        for number in range(1800):
            now[0] = max(now[0], arrival(number / 15))
            yield SimpleNamespace(pts=number, time_base=1 / 15, is_keyframe=number % 30 == 0)

    last = -1
    for packet in keeping_up(network(), lambda: now[0]):
        assert packet.is_keyframe or packet.pts == last + 1
        last, now[0] = packet.pts, now[0] + decoding
        yield now[0] - arrival(packet.pts / 15)


def test_a_slow_machine_stays_near_the_present():
    late = list(lags(0.1, lambda time: time))  # decoding all would end a minute behind
    assert max(late) < 2.5
    assert len(late) > 600


@pytest.mark.parametrize(
    "arrival",
    [lambda t: t, lambda t: 1.7 * t, lambda t: 4 * (t // 4), lambda t: t + 4 * (t > 30)],
    ids=["even", "a slow clock", "bursts", "a pause"],
)
def test_a_machine_that_is_fast_enough_drops_nothing(arrival):
    assert len(list(lags(0.01, arrival))) == 1800
