"""Who may ask: the right Host, no other site, and the token if there is one."""

import base64
import hmac
import ipaddress
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from groundtrace.config.server import ServerSettings
from groundtrace.errors import SettingsError
from groundtrace.server.web.refusals import OTHER_SIGNALS, TRACES_PATH, Refusal

SHORTEST_TOKEN = 8
OPEN_PATHS = ("/healthz",)
SENDING_PATHS = (TRACES_PATH, "/v1/check", *OTHER_SIGNALS)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _host_name(authority: str) -> str:
    try:
        return "" if set(authority) & set("@/?#\\") else (urlsplit(f"//{authority}").hostname or "").rstrip(".")
    except ValueError:
        return ""


@dataclass(frozen=True)
class Access:
    send_tokens: tuple[str, ...]
    read_tokens: tuple[str, ...]
    """Both are empty on a server that asks for none."""
    names: frozenset[str]
    """Host names that are ours. Any other name may be a stranger's, pointed at this machine."""
    any_address: bool
    public_origin: str | None

    @classmethod
    def for_server(
        cls, host: str, token: str | None, settings: ServerSettings, send_token: str = "", read_token: str = ""
    ) -> Self:
        """`token` both sends and reads."""
        exposed = not is_loopback(host)
        sending, reading = (tuple(filter(None, (token, own))) for own in (send_token, read_token))
        if bool(sending) != bool(reading):
            given, lacking = ("SEND", "READ") if sending else ("READ", "SEND")
            raise SettingsError(f"GROUNDTRACE_{given}_TOKEN is set, so set GROUNDTRACE_{lacking}_TOKEN too")
        if exposed and not reading:
            raise SettingsError(
                f"other machines could read your transcripts at {host}, so it needs a token: set GROUNDTRACE_TOKEN "
                "to a long random string, or leave --host out"
            )
        if not all(len(one) >= SHORTEST_TOKEN and one.isascii() and one.isprintable() for one in sending + reading):
            raise SettingsError(f"a token must be at least {SHORTEST_TOKEN} printable ASCII characters")
        public = urlsplit(settings.public_url.lower()) if settings.public_url else None
        names = [host.lower(), *map(_host_name, settings.allowed_hosts)]
        names += [socket.gethostname().lower()] if exposed else []
        names += [public.hostname or ""] if public else []
        origin = f"{public.scheme}://{public.netloc}" if public else None
        return cls(sending, reading, frozenset(names) - {""}, exposed, origin)

    def admit(self, method: str, path: str, headers: Mapping[str, str]) -> None:
        """Raises `Refusal`."""
        host = headers.get("host", "")
        name = _host_name(host)
        if not (is_loopback(name) or name in self.names or (self.any_address and _is_address(name))):
            raise Refusal(403, "the Host header is not this server's; if it should be, add it to server.allowed_hosts")
        if self._from_another_site(method, path, headers, host.lower()):
            raise Refusal(403, "requests from other sites are refused")
        if self.read_tokens and path not in OPEN_PATHS:
            self._require_token(path in SENDING_PATHS, credentials(headers)[1])

    def _require_token(self, is_sending: bool, given: str) -> None:
        may_send, may_read = (
            any(hmac.compare_digest(given.encode(), token.encode()) for token in tokens)
            for tokens in (self.send_tokens, self.read_tokens)
        )
        if may_send if is_sending else may_read:
            return
        if may_send:
            problem = "this token only sends; use the one in GROUNDTRACE_READ_TOKEN"
        elif may_read:
            problem = "this token only reads; use the one in GROUNDTRACE_SEND_TOKEN"
        else:
            problem = (
                "send the token as 'Authorization: Bearer TOKEN'; in a browser, sign in with your name and the "
                "token as the password"
            )
        # Not 403 for the other token, after which a browser would never ask again.
        raise Refusal(401, problem, {"WWW-Authenticate": 'Basic realm="groundtrace", charset="UTF-8"'})

    @property
    def sending_variable(self) -> str | None:
        """Where a sender finds its token."""
        if not self.send_tokens:
            return None
        return "GROUNDTRACE_TOKEN" if self.send_tokens[-1] == self.read_tokens[0] else "GROUNDTRACE_SEND_TOKEN"

    def _from_another_site(self, method: str, path: str, headers: Mapping[str, str], host: str) -> bool:
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}", self.public_origin):
            return True
        # Following an alert's link from a chat is the one thing that another site may do.
        is_page = method == "GET" and (path == "/" or (path.startswith("/findings/") and path.count("/") == 2))
        followed_link = is_page and headers.get("sec-fetch-dest") == "document"
        return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not followed_link


def credentials(headers: Mapping[str, str]) -> tuple[str, str]:
    """The user's name, if a browser sent one, and the token."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return "", value.strip()
    try:
        name, _, password = base64.b64decode(value).decode().partition(":")
    except ValueError:
        return "", ""
    return (name, password) if scheme.lower() == "basic" else ("", "")
