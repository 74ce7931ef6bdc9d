"""Requests to a published catalog: bounded in time and size, with credentials for its own host alone."""

import base64
import os
import queue
import threading
from functools import partial
from urllib.parse import unquote, urljoin, urlsplit

import requests
import urllib3

from catalog_gen import __version__, limits
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import redact
from catalog_gen.text import byte_size, printable

TOKEN_VARIABLE = "CATALOG_GEN_TOKEN"
LOGIN_REMEDY = f"Set {TOKEN_VARIABLE} to a token that the site accepts, or download its index.json and name that file."


class NotFoundError(CatalogError):
    pass


class DeniedError(CatalogError):
    pass


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Redirects are followed in `Web`: the library would read each one's body, however large."""


class Web:
    def __init__(self, url: str) -> None:
        """Raises ValueError for a malformed URL."""
        self._origin, self._session, parts = _origin(url), _Session(), urlsplit(url)
        self._session.headers.update({"User-Agent": f"catalog-gen/{__version__}", "Accept-Encoding": "gzip"})
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise CatalogError(f"{TOKEN_VARIABLE} holds a character that no token has. Set it again.")
        self._authorization = token and f"Bearer {token}"
        if parts.username is not None:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            self._authorization = f"Basic {base64.b64encode(login.encode()).decode()}"

    def get(self, url: str) -> bytes:
        # A socket's timeout starts again with each byte, so only a thread bounds the whole.
        outcome: queue.Queue[bytes | Exception] = queue.Queue()
        threading.Thread(target=self._report, args=(url, outcome), daemon=True).start()
        try:
            result = outcome.get(timeout=limits.CATALOG_SECONDS)
        except queue.Empty:
            result = requests.Timeout()
        if isinstance(result, OSError | ValueError | urllib3.exceptions.HTTPError):
            raise CatalogError(f"{_shown(url)} {_problem(result)}")
        if isinstance(result, Exception):
            raise result
        return result

    def _report(self, url: str, outcome: queue.Queue[bytes | Exception]) -> None:
        try:
            outcome.put(self._follow(url))
        except Exception as error:
            outcome.put(error)

    def _follow(self, url: str) -> bytes:
        shown = _shown(url)
        for _ in range(1 + limits.CATALOG_REDIRECTS):
            sign = partial(self._sign, self._is_own(url))
            with self._session.get(url, auth=sign, stream=True, timeout=limits.CATALOG_SECONDS) as response:
                if not response.is_redirect:
                    return self._body(response, shown)
                url = urljoin(url, response.headers["Location"])
        raise DeniedError(f"{shown} redirects without end, as a login may. {LOGIN_REMEDY}")

    def _is_own(self, url: str) -> bool:
        scheme, host, port = self._origin
        return _origin(url) == self._origin or ((scheme, port) == ("http", 80) and _origin(url) == ("https", host, 443))

    def _sign(self, is_own: bool, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # The library may read a strange URL otherwise than we do, so both readings must agree.
        if self._authorization and is_own and self._is_own(request.url or ""):
            request.headers["Authorization"] = self._authorization
        return request

    def _body(self, response: requests.Response, shown: str) -> bytes:
        code = response.status_code
        if code in (401, 403):
            was_sent = "Authorization" in response.request.headers
            refused = "refused the credentials" if was_sent else "needs a login"
            raise DeniedError(f"{shown} {refused} (HTTP {code}). {LOGIN_REMEDY}")
        if code in (404, 410):
            raise NotFoundError(
                f"{shown} was not found (HTTP {code}). Check the address; a private site may need {TOKEN_VARIABLE}."
            )
        if code != 200:
            raise CatalogError(f"{shown} answered HTTP {code}. Try again later.")
        body = bytearray()
        for chunk in response.iter_content(64 * limits.KB):
            body += chunk
            if len(body) > limits.CATALOG_BYTES:
                raise CatalogError(
                    f"{shown} is over the limit of {byte_size(limits.CATALOG_BYTES)}. Check the address."
                )
        return bytes(body)


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _shown(url: str) -> str:
    return printable(redact(url))


def _problem(error: Exception) -> str:
    """The library's own message may quote a URL with a token in it."""
    if isinstance(error, requests.Timeout):
        return f"timed out after {limits.CATALOG_SECONDS} seconds. Try again, or download it and name the file."
    if isinstance(error, requests.exceptions.SSLError):
        return "has no trusted TLS connection. For a certificate authority of your own, set REQUESTS_CA_BUNDLE."
    if isinstance(error, requests.ConnectionError):
        return "could not be reached. Check the address, the network and any proxy."
    return "gave an answer that cannot be read. Check the address, and try again."
