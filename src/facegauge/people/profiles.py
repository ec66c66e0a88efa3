"""Which profile goes with a model."""

from facegauge.errors import ProfileError
from facegauge.matching.profile import Profile
from facegauge.models.spec import ModelSpec, Signature


def profile_for(spec: ModelSpec, chosen: Profile | None = None) -> Profile | None:
    """The chosen profile, checked; else the one measured on this model; else None."""
    if chosen:
        return check_profile(spec, chosen)
    return Profile.load(spec.profile) if spec.profile else None


def check_profile(spec: ModelSpec, profile: Profile) -> Profile:
    """Returns the profile if it fits this model's embeddings, and raises ProfileError if not."""
    if conflict := signature_of(profile, spec).conflict(spec.signature):
        raise ProfileError(
            f"profile {profile.name!r} was measured for {conflict}; use a profile for this "
            "model, or make one with `facegauge calibrate`"
        )
    return profile


def signature_of(profile: Profile, spec: ModelSpec) -> Signature:
    """What a profile says of its model. "NAME@FINGERPRINT" ties it to one set of weights."""
    name, _, fingerprint = profile.model.rpartition("@")
    if name != spec.name:  # the name of another program's model may hold an @ too
        name, fingerprint = profile.model, ""
    length = len(profile.centre) if profile.centre else None
    return Signature(name, profile.metric, length, fingerprint or None)


def no_profile(spec: ModelSpec) -> ProfileError:
    """What to tell someone whose model's distances mean nothing yet."""
    published = spec.published_profile
    return ProfileError(
        f"the model {spec.name!r} has no profile, so its distances mean nothing yet; "
        "run `facegauge calibrate` first"
        + (f", or choose the published constants with --profile {published}" if published else "")
    )
