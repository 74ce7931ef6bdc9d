"""Recognises a secret by a file's name or by its content."""

import re
from collections.abc import Sequence

_FOLDERS = re.compile(r"(^|/)\.(ssh|aws|azure|gnupg|kube|secrets|terraform|config/(gcloud|gh)|git|hg|svn|bzr|jj)/")
_FILES = re.compile(
    r"(^|/)(\.envrc|\.dev\.vars|[._]netrc|\.(npm|pypi|terraform)rc|\.pgpass|\.my\.cnf|\.htpasswd|\.s3cfg|\.boto"
    r"|\.git-credentials|\.dockercfg|\.docker/config\.json|\.vault-token|\.\w+_history|kubeconfig"
    r"|\.?credentials(\.(json|toml))?|\.secrets|secrets?\.(json|ya?ml|toml)|client_secret[^/]*\.json"
    r"|settings\.local\.json|\.?token\.(json|pickle)|id_(rsa|dsa|ecdsa|ed25519)([_-][^/.]*)?)$"
    r"|\.(p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate)$"
)
_ENVIRONMENT = re.compile(r"\.env([._-].*)?|.*\.env(\.(local|dev|development|prod|production|staging|test))?")
_VARIABLES = re.compile(r".*\.tfvars(\.json)?")
_TEMPLATE = re.compile(r"(^|[._-])(example|sample|template|tmpl|dist)([._-]|$)")
# Editors, file managers and people add these to the name of a copy.
_COPY = re.compile(
    r"(~|#|[._-](bak|backup|bkp|old|orig|save|sw[a-p]|tmp|copy|new|\d+)|( -)? copy( \d+)?| \(\d+\))(?=(\.[a-z]+)?$)"
)
_PRIVATE_KEY = re.compile(
    rb"---- ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}(?:[\s\"',+#>]|\\[nr]|[\w-]{1,40}:.{0,200}\n){1,200}+"
    rb"[\w+/]{40}"
)
_OTHER_KEYS = (re.compile(rb"Private-Lines: \d+\s+[\w+/]{40}"), re.compile(rb"AGE-SECRET-KEY-1[0-9A-Z]{50}"))
_PUBLIC = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,20}(?:CERTIFICATE|PUBLIC KEY|CRL|PARAMETERS)|\A(?:ssh|ecdsa)-\S+ AAAA")
# These are the unencrypted binary formats PKCS #8, PKCS #1 and SEC 1.
_DER_KEY = re.compile(
    rb"\x30(?:\x82..|\x81?.)\x02\x01(?:[\x00\x01]\x30.\x06|\x00\x02[\x81\x82]|\x01\x04[\x20\x30\x42])", re.S
)
_ZIP = b"PK\x03\x04"


def has_secret_name(path: str) -> bool:
    """A folder's `path` ends in a slash."""
    return bool(_FOLDERS.search(path.lower())) or any(map(_is_secret_file, _original_names(path)))


def _is_secret_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    holds_values = _ENVIRONMENT.fullmatch(name) or _VARIABLES.fullmatch(name)
    return bool(_FILES.search(path) or (holds_values and not _TEMPLATE.search(name)))


def _original_names(path: str) -> list[str]:
    """Returns the path, and the paths that it may be a copy of."""
    folder, slash, name = path.lower().rpartition("/")
    names = [name]
    while (shorter := _COPY.sub("", names[-1])) != names[-1]:
        names.append(shorter)
    names += [name[1:] for name in names[1:] if name.startswith((".", "#"))]  # Vim and Emacs add such a prefix.
    return [folder + slash + name for name in names]


def holds_secret(path: str, data: bytes, tokens: Sequence[str]) -> bool:
    """A `.pem` or `.key` file is taken for a private key, unless it is plainly public or a Keynote deck."""
    letters = data.replace(b"\0", b"")  # Keys are ASCII, which UTF-16 and UTF-32 only pad.
    if _DER_KEY.match(data) or any(key.search(letters) for key in (_PRIVATE_KEY, *_OTHER_KEYS)):
        return True
    if any(token.encode() in letters for token in tokens):
        return True
    if any(name.endswith((".pem", ".key")) for name in _original_names(path)):
        return not (data.startswith(_ZIP) or (_PUBLIC.search(letters) and b"PRIVATE KEY" not in letters))
    return False
