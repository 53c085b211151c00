"""Where a site's certificates lie, and how each end of mutual TLS loads its own."""

import hashlib
import ssl
from contextlib import suppress
from pathlib import Path

import grpc

from appliance.errors import BordergateError

CONSOLE_NAME = "bordergate console"


def lane_host(name: str, generation: int = 0) -> str:
    """What a lane's certificate is for. No other lane's will do, nor one that was revoked."""
    digest = hashlib.sha256(name.encode()).hexdigest()[:32]
    return f"{digest}{f'-{generation}' * bool(generation)}.lane.invalid"


class Credentials:
    """Each file holds a private key and its certificate. `authority` is the certificate alone."""

    def __init__(self, keys: Path) -> None:
        self.folder = keys / "site"
        self.authority, self.issuer = self.folder / "authority.pem", self.folder / "issuer.pem"
        self.console, self.pages = self.folder / "console.pem", self.folder / "pages.pem"
        self.lane = self.folder / "lane.pem"

    def _read(self, own: Path, advice: str) -> tuple[bytes, bytes]:
        try:
            # gRPC would only log a bad key, and then refuse every connection.
            context = ssl.create_default_context(cafile=self.authority)
            context.load_cert_chain(own)
            return self.authority.read_bytes(), own.read_bytes()
        except OSError as error:
            raise BordergateError(f"{own}: missing or damaged. Run `{advice}`.") from error

    def of_the_lane(self) -> grpc.ServerCredentials:
        """A new certificate is taken up by the next connection."""
        loaded = [self._read(self.lane, "bordergate certs install")]

        def configuration() -> grpc.ServerCertificateConfiguration:
            authority, own = loaded[0]
            return grpc.ssl_server_certificate_configuration([(own, own)], authority)

        def renewed() -> grpc.ServerCertificateConfiguration | None:
            with suppress(BordergateError):
                if (found := self._read(self.lane, "")) != loaded[0]:
                    loaded[0] = found
                    return configuration()
            return None

        return grpc.dynamic_ssl_server_credentials(configuration(), renewed, True)  # type: ignore[arg-type]

    def of_the_console(self) -> grpc.ChannelCredentials:
        authority, own = self._read(self.console, "bordergate certs init")
        return grpc.ssl_channel_credentials(authority, own, own)
