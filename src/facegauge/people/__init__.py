"""The people who are enrolled, and who a face is among them."""

import lazy_loader

# So that `facegauge.people.doctor` works after a plain `import facegauge`.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["doctor"])
