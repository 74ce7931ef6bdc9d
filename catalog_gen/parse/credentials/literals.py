"""Masks the secrets in one value or command of a declaration, and leaves what runs in sight."""

import re

from catalog_gen.parse.audit.network import hosts_in, piped_downloads

MASK = "…"

_SECRET = (
    r"(?:token|secret|passw(?:or)?d|passphrase|pass|pwd|pw|key|auth|authorization|credentials?|creds|bearer|cookie|pat"
    r"|sig|signature)"
)
_NAME = rf"(?:[\w.-]{{0,60}}?(?:[_.-]|api|access|auth|client|private|(?=passw|secret|token)))?{_SECRET}(?:[_-]value)?"
_FLAG = rf"--?(?!no-){_NAME}"
SECRET_NAME, SECRET_FLAG = re.compile(_NAME, re.I), re.compile(_FLAG, re.I)

# A quoted value with both spaces and operators is a script, or lies between two quoted texts.
_VALUE = r"""(?:["'](?=[^\s"']*+["']|[^"';|&\n]*+["'])(?P<value>[^"']++)|(?P<bare>[^\s"';|&<>()`\\]++))"""
_SCHEME = r"(?:(?:Bearer|Basic|Token|Bot) )?+"
_ARGUMENTS = r"(?: [^\s;|&]{1,200}+){0,12}?"
_IN_COMMAND = [
    re.compile(pattern, re.I)
    for pattern in (
        r"://[^\s/:@]{0,200}:(?!\d+/)(?P<value>[^\s@]{1,200})@",
        r"https?://(?P<value>(?=[^\s/:@]{0,200}\d)[^\s/:@]{1,200})@",
        rf"\$\{{{_NAME}:?-(?P<value>[^}}]{{1,4096}})",
        rf"""["']{_NAME}: ?{_SCHEME}(?P<value>[^"'\n]++)""",
        rf"(?<!\S)(?:-H|--headers?)[ =]{_NAME}: ?{_SCHEME}{_VALUE}",
        rf"\bbearer {_VALUE}",
        # `-p` is a password only for these programs.
        rf"\b(?:mysql|mariadb)[\w-]{{0,10}}+{_ARGUMENTS} (?-i:-p){_VALUE}",
        rf"\b(?:sshpass|(?:docker|podman|az|oc) login){_ARGUMENTS} (?-i:-p) ?{_VALUE}",
        rf"(?<![\w.{{-]){_NAME}=[\"']?\$\{{\w++:?-(?P<value>[^}}]{{1,4096}})",
        rf"""(?<!\S)(?:-u|--user)[ =]["']?[^\s:]++:{_VALUE}""",
        rf"(?<!\S){_FLAG}[ =](?!-){_VALUE}",
        rf"""(?<![\w.{{-]){_NAME}(?:=|\\?["']: ?\\?){_SCHEME}{_VALUE}""",
    )
]
_DEFAULT = re.compile(r"(\$\{\w++:?-)([^${}]++)(?=\})")
_USER = re.compile(rf"://[^\s/:@]{{0,200}}:(?={MASK}@)")  # Some hosts take a token for the user's name.
_VARIABLE = r"\$\{[^}]*+\}|\$[A-Za-z_][\w:]*+|%\w+%|\{\{.*\}\}|\{(?:env|file):.*\}|<[^<>]*>"
_PLAIN = re.compile(
    rf"{_SCHEME}(?:(?:{_VARIABLE})[:/]?)*+|true|false|null|none|yes|no|on|off|oauth2?|basic|bearer|required"
    r"|optional|password|(?:Bearer )?(?:access_|api_)?token"
    # Capitals are a variable's name.
    r"|[\^~]?\d{1,3}(?:\.\d+)*|[\W_]*|(?:env:|op://|vault:).*|(?-i:[A-Z]+(?:_[A-Z]+)+)"
    r"|(?:.*[\W_])?(?:your|example|placeholder|change_?-?me|replace|dummy|todo|x{3,}|here)(?:[\W_].*)?|.*\.\.\.",
    re.I,
)
_SCRIPT_END = r"\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|ps1|bat|cmd|exe|jar|json|pem)\b"
_LOCAL = r"(?:\$\{[^}]{1,80}\}|\$[A-Z_]+|~|(?<![\w.])\.\.?)\"?/[\w./-]*"
_PATH = re.compile(rf"{_LOCAL}|[\w./-]+{_SCRIPT_END}|(?:/[a-z_.-]+){{2,}}")
_LONG_WORD = re.compile(r"(?<![\w-])[\w-]{20,}+(?!\.\w)", re.A)
_BEFORE_NO_SECRET = re.compile(
    rf"(?:[@#]|sha\d*:|(?:checkout|commit|rev|ref|sha|hard|id)[ =/]|git(?:hub|lab)\S*/|{_LOCAL})$", re.I
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_SUBSTITUTION = re.compile(r"[$<>]\(|`")
_EVALUATED = re.compile(r"""(?:\b(?:eval|exec|source|\w{0,2}sh)|-c) ["']?\$\{?(\w+)""")


def runs_something(text: str) -> bool:
    """Masking such a text whole would hide a host or a command from those who review it."""
    return bool(_SUBSTITUTION.search(text) or hosts_in(text) or piped_downloads(text))


def masked_secret(value: str) -> str:
    """Masks a value whose name says that it is secret. A reference, a placeholder or a path gives nothing away."""
    if runs_something(value):
        return masked_command(value)
    if "${" in value:
        return masked_command(_DEFAULT.sub(lambda found: found[1] + masked_secret(found[2]), value))
    return value if len(value) < 500 and (_PLAIN.fullmatch(value) or _PATH.fullmatch(value)) else MASK


def masked_command(text: str) -> str:
    """Masks the credentials in a shell command, an argument or a URL."""
    evaluated = set(_EVALUATED.findall(text))

    def without_value(found: re.Match[str]) -> str:
        start, end = found.span("value" if found["value"] else "bare")
        before, value, after = text[found.start() : start], text[start:end], text[end : found.end()]
        if before.partition("=")[0] in evaluated or value.startswith("$") or runs_something(value):
            return found[0]
        return before + (value if "${" in value else masked_secret(value)) + after

    typed = text
    for pattern in _IN_COMMAND:
        text = pattern.sub(without_value, text)
    text = _LONG_WORD.sub(_without_random_word, _USER.sub("://", text))
    # What passes for a secret may be the address of a download, which the checks must still find.
    return text if text == typed or len(piped_downloads(text)) == len(piped_downloads(typed)) else typed


def _without_random_word(word: re.Match[str]) -> str:
    """A commit, a digest, an id and a part of a local path look random too."""
    is_random = _UUID.search(word[0]) or mixes_letters_and_digits(word[0], 16)
    before = word.string[max(word.start() - 200, 0) : word.start()]
    return MASK if is_random and not _BEFORE_NO_SECRET.search(before) else word[0]


def mixes_letters_and_digits(text: str, length: int) -> bool:
    """Tests for a word of at least this length with letters and digits, as passwords have and settings seldom do."""
    words = re.findall(rf"[A-Za-z0-9]{{{length},}}", text)
    return any(not word.isalpha() and not word.isdigit() for word in words)
