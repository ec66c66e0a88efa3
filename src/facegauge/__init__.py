"""Face matching whose numbers mean something.

Example:
    >>> with Gallery("home.db") as gallery:
    ...     enrolment = gallery.enroll("Ada", ["ada1.jpg", "ada2.heic", "ada3.png"])
    ...     for face in gallery.identify("door.jpg"):
    ...         print(face.name, face.band, face.confidence, face.probability)
"""

import lazy_loader

__version__ = "0.1.0"

# __init__.pyi lists the public names. Each is imported on first use, so the command starts fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
