"""Everything facegauge raises on purpose. Each message names the cause and the way out."""


class FacegaugeError(Exception):
    """Base class: catch this to handle any expected failure."""


class UsageError(FacegaugeError, ValueError):
    """An argument makes no sense, whatever the files hold."""


class PhotoError(FacegaugeError):
    """A photo cannot be read, or lacks the face that the job needs."""

    def about(self, file: str | None) -> "PhotoError":
        """The same error, naming its file."""
        return PhotoError(f"{file}: {self}" if file else str(self))


class VideoError(FacegaugeError):
    """A camera, stream or video file gives no frames, or not the ones that the job needs."""


class ModelError(FacegaugeError):
    """A model is missing, damaged or not the expected one."""


class ProfileError(FacegaugeError):
    """A profile is missing, malformed or measured for another model."""


class GalleryError(FacegaugeError):
    """A gallery cannot be opened or changed as asked."""


class UnknownPersonError(GalleryError):
    """Nobody of that name is enrolled."""


class UnknownVisitError(GalleryError):
    """The visit log holds no visit with that id."""
