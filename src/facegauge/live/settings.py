"""Every number that tunes the tracker."""

from dataclasses import dataclass

from facegauge.errors import UsageError

Zone = tuple[float, float, float, float]  # left, top, right, bottom, as shares of the frame
WHOLE_FRAME: Zone = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, slots=True, kw_only=True)
class TrackerSettings:
    """How faces are found, followed and named in video.

    The published stranger rates were measured with the defaults. Times are in seconds. Some lie
    just under a round number (0.19, not 0.2), so that rounded timestamps still reach them. A
    "relative distance" is a share of the threshold for a gallery of one person.

    Example:
        >>> Watcher(gallery, settings=TrackerSettings(hold_time=2.0))
    """

    # Which faces count
    zone: Zone = WHOLE_FRAME
    """A face's centre must lie within (left, top, right, bottom), each from 0 to 1."""
    min_face: int = 0
    """A face starts a track only when it is this many pixels high."""

    # Finding faces
    scan_interval: float = 0.095
    """Time between quick scans for new faces."""
    busy_scan_interval: float = 0.19
    """The same while faces are in view, and their patches are enough to follow them."""
    idle_scan_interval: float = 10.0
    """The same while no face is in view and nothing moves."""
    search_interval: float = 1.0
    """Time between full searches, which also find small and rotated faces."""
    eager_search_interval: float = 0.25
    """The same while no face is in view, or a new detection is likely to be a face."""
    eager_searches: int = 4
    """After this many searches that find nothing, motion alone no longer hurries them."""
    sure_score: float = 0.85
    """A detection with this score starts a track. Below it, a full search must confirm it."""
    likely_score: float = 0.65
    """A new detection with this score brings the next full search forward."""
    large_face: float = 0.07
    """No full search runs while all faces exceed this share of the frame's long side."""
    motion_level: int = 8
    """Grey levels by which some part of the scene must change to count as motion."""

    # Following faces
    same_patch: float = 0.85
    """Two face patches with this correlation show one person. Different people stay below it."""
    unchanged_patch: float = 0.9
    """A face whose patch keeps this correlation is followed without running the detector."""
    max_gap: float = 0.35
    """After a longer absence, only recognition can continue a track."""
    hold_time: float = 0.8
    """How long a face that is not found keeps its track."""
    occluded_time: float = 3.0
    """The same for a face that went behind another."""
    replaced_time: float = 0.25
    """The same for a face whose place a newcomer has taken."""
    scene_gap: float = 5.0
    """A longer gap between two frames ends every track."""

    # Running the recogniser
    undecided_interval: float = 0.095
    """Time between recognitions of a face that is new, or close to being named."""
    moving_interval: float = 0.19
    """The same for a face that changes."""
    still_interval: float = 1.0
    """The same for a face that does not."""

    # Pooling the observations of one face
    memory_time: float = 1.0
    """Time in which an observation's weight falls to 1/e."""
    view_time: float = 0.3
    """Observations closer together than this share the weight of one."""
    weak_weight: float = 0.25
    """The weight of a side view or a partly hidden face."""
    window: int = 12
    """Observations kept for each track; more only if these span less than `confirm_time`."""

    # Giving a name
    confirm_time: float = 0.19
    """Every observation must match for this long: two frames, even at five a second."""
    first_attempt_share: float = 0.3
    """The share of the stranger rate that a face's first attempt at a name may use."""
    max_attempts: int = 10
    """The threshold tightens no further after this many, so a good match is always named."""
    strictest: float = 0.77
    """Nor does it fall below this share of the threshold for a photo."""
    attempt_memory: float = 60.0
    """An unnamed face that returns within this time keeps its count of attempts."""

    # Calling a face a stranger
    pooled_noise: float = 0.3
    """The share of one picture's unsteadiness that is left in several clear frames together."""
    poor_stranger_margin: float = 0.2
    """A clearly poor picture must lie this relative distance beyond a photo's limit."""
    stranger_slack: float = 0.15
    """A stranger stays one until they come this relative distance within that limit."""

    # Keeping a name
    same_face: float = 0.78
    """Within this relative distance of a track, an observation shows the same person."""
    same_poor_face: float = 1.1
    """The same for a poor picture, as long as the track has no name."""
    other_face: float = 1.19
    """Beyond this relative distance, it clearly shows someone else."""
    takeover_lead: float = 0.1
    """A name is withdrawn when another person is nearer by this relative distance."""
    mismatch_grace: float = 0.15
    """How long a track survives observations between `same_face` and `other_face`."""
    weak_mismatch_grace: float = 1.5
    """The same for side views and partly hidden faces."""
    weak_other_grace: float = 0.2
    """The same for side views and partly hidden faces that are beyond `other_face`."""

    # Showing the result
    settle_time: float = 0.39
    """A reading must last this long to cause an event."""
    band_margin: float = 0.08
    """Yellow and green swap only when the confidence is this far past their edge."""
    band_time: float = 1.0
    """Yellow and green each stay for at least this long."""

    def __post_init__(self) -> None:
        check_zone(self.zone)


def check_zone(zone: Zone) -> Zone:
    """Returns the zone, or raises UsageError."""
    if len(zone) != 4 or not (0 <= zone[0] < zone[2] <= 1 and 0 <= zone[1] < zone[3] <= 1):
        raise UsageError(
            "expected a zone of left, top, right and bottom, each from 0 to 1, "
            "with left below right and top below bottom"
        )
    return zone
