"""Frames over time: sources, tracks and events."""

from facegauge.live.picking import pick
from facegauge.live.results import Change, Event, Frame, Settled, TrackedFace
from facegauge.live.settings import TrackerSettings
from facegauge.live.video import Video
from facegauge.live.watcher import Watcher, watch

__all__ = [
    "Change",
    "Event",
    "Frame",
    "Settled",
    "TrackedFace",
    "TrackerSettings",
    "Video",
    "Watcher",
    "pick",
    "watch",
]
