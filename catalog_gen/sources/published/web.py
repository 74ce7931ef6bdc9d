"""Makes requests to a published catalog or a git host, bounded in time and size. No other host gets credentials."""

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
Answer = tuple[bytes, requests.Response]  # An answer is the body, and the closed response for its headers.


class NotFoundError(CatalogError):
    pass


class DeniedError(CatalogError):
    pass


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Redirects are followed in `Web`: the library would read each one's body, however large."""


class Web:
    timeout_remedy = "Try again, or download it and name the file."

    def __init__(self, url: str, authorization: str | None = None, seconds: float = 0) -> None:
        """The defaults are a published catalog's credentials and time limit. Raises ValueError for a malformed URL."""
        self._origin, self._session, self._seconds = _origin(url), _Session(), seconds or limits.CATALOG_SECONDS
        self._session.headers.update({"User-Agent": f"catalog-gen/{__version__}", "Accept-Encoding": "gzip"})
        self._authorization = _catalog_authorization(url) if authorization is None else authorization

    def get(self, url: str) -> bytes:
        return self.answer(url)[0]

    def answer(self, url: str) -> Answer:
        # A socket's timeout starts again with each byte, so only a thread bounds the whole.
        outcome: queue.Queue[Answer | Exception] = queue.Queue()
        threading.Thread(target=self._report, args=(url, outcome), daemon=True).start()
        try:
            result = outcome.get(timeout=self._seconds)
        except queue.Empty:
            result = requests.Timeout()
        if isinstance(result, requests.Timeout):
            raise CatalogError(f"{_shown(url)} timed out after {self._seconds:g} seconds. {self.timeout_remedy}")
        if isinstance(result, OSError | ValueError | urllib3.exceptions.HTTPError):
            raise CatalogError(f"{_shown(url)} {_problem(result)}")
        if isinstance(result, Exception):
            raise result
        return result

    def _report(self, url: str, outcome: queue.Queue[Answer | Exception]) -> None:
        try:
            outcome.put(self._follow(url))
        except Exception as error:
            outcome.put(error)

    def _follow(self, url: str) -> Answer:
        shown = _shown(url)
        for _ in range(1 + limits.CATALOG_REDIRECTS):
            sign = partial(self._sign, self._is_own(url))
            with self._session.get(url, auth=sign, stream=True, timeout=self._seconds) as response:
                if not response.is_redirect:
                    self._check_status(response, shown)
                    return self._body(response, shown), response
                url = urljoin(url, response.headers["Location"])
                self._check_redirect(url)
        raise DeniedError(f"{shown} redirects without end, as a login may. {LOGIN_REMEDY}")

    def _check_redirect(self, url: str) -> None:
        """A published catalog may lie anywhere."""

    def _is_own(self, url: str) -> bool:
        scheme, host, port = self._origin
        return _origin(url) == self._origin or ((scheme, port) == ("http", 80) and _origin(url) == ("https", host, 443))

    def _sign(self, is_own: bool, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # The library may read a strange URL otherwise than we do, so both readings must agree.
        if self._authorization and is_own and self._is_own(request.url or ""):
            request.headers["Authorization"] = self._authorization
        return request

    def _check_status(self, response: requests.Response, shown: str) -> None:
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

    def _body(self, response: requests.Response, shown: str) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(64 * limits.KB):
            body += chunk
            if len(body) > limits.CATALOG_BYTES:
                raise CatalogError(
                    f"{shown} is over the limit of {byte_size(limits.CATALOG_BYTES)}. Check the address."
                )
        return bytes(body)


def _catalog_authorization(url: str) -> str:
    token, parts = os.environ.get(TOKEN_VARIABLE, "").strip(), urlsplit(url)
    if not (token.isascii() and token.isprintable()):
        raise CatalogError(f"{TOKEN_VARIABLE} holds a character that no token has. Set it again.")
    if parts.username is not None:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        return f"Basic {base64.b64encode(login.encode()).decode()}"
    return token and f"Bearer {token}"


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _shown(url: str) -> str:
    return printable(redact(url))


def _problem(error: Exception) -> str:
    """The library's own message may quote a URL with a token in it."""
    if isinstance(error, requests.exceptions.SSLError):
        return "has no trusted TLS connection. For a certificate authority of your own, set REQUESTS_CA_BUNDLE."
    if isinstance(error, requests.ConnectionError):
        return "could not be reached. Check the address, the network and any proxy."
    return "gave an answer that cannot be read. Check the address, and try again."
