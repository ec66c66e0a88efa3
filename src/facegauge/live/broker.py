"""An MQTT broker's address."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from facegauge.errors import UsageError
from facegauge.files import StrPath

_URL = re.compile(
    r"(?:(?P<scheme>mqtts?|tcp|ssl)://)?(?:(?P<user>[^:]*)(?::(?!//)(?P<password>.*))?@)?"
    r"(?P<host>\[[0-9a-f:.]+\]|[\w-]{1,63}(?:\.[\w-]{1,63})*)(?::(?P<port>[0-9]{1,5}))?"
    r"(?:/(?P<topic>[^@?]*))?",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Broker:
    """Where to publish. It prints without its login."""

    host: str
    port: int
    topic: str
    tls: bool = False
    user: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None  # the certificate to trust, in place of the system's

    @classmethod
    def parse(cls, url: str, ca_file: StrPath | None = None) -> "Broker":
        """Reads mqtt[s]://[USER[:PASSWORD]@]HOST[:PORT][/TOPIC]. No error repeats the address."""
        parts = _URL.fullmatch(url.strip())
        if parts is None or not 0 < int(parts["port"] or 1) < 65536:
            raise UsageError(
                "expected a broker's address like mqtt://USER:PASSWORD@HOST:1883/TOPIC, "
                "or mqtts:// for TLS; only the host is required"
            )
        topic = unquote(parts["topic"] or "").strip("/") or "facegauge"
        if re.search(r"^\$|[+#]", topic) or not topic.isprintable() or len(topic) > 200:
            raise UsageError("a topic takes up to 200 plain characters, with no +, # or leading $")
        tls = (parts["scheme"] or "").lower() in ("mqtts", "ssl")
        port = int(parts["port"] or (8883 if tls else 1883))
        user, password = (part and unquote(part) for part in (parts["user"], parts["password"]))
        if ca_file and not tls:
            raise UsageError(
                "a certificate is of use only with TLS; start the address with mqtts://"
            )
        trusted = Path(ca_file) if ca_file else None
        return cls(parts["host"].strip("[]"), port, topic, tls, user, password, trusted)

    def tls_context(self) -> ssl.SSLContext:
        """Checks the broker's certificate and name. Raises UsageError if `ca_file` is unusable."""
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            cause = "not a PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise UsageError(f"{self.ca_file}: {cause}") from error
        # Python 3.13's strict checks refuse most certificates that people make at home.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context

    def __str__(self) -> str:
        return f"the broker at {self.host}:{self.port}"
