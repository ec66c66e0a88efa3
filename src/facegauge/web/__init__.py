"""The local web app and its HTTP API."""

import lazy_loader

# So that `facegauge.web.hosts` works after a plain `import facegauge`.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["app", "guards", "hosts"])
