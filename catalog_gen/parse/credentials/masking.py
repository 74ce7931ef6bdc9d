"""Masks the credentials in a file. Only the masked text may be shown."""

import re

from catalog_gen.model.credentials import LOCAL_PATH, Credential, Masked
from catalog_gen.parse.audit.network import with_lines
from catalog_gen.parse.credentials.declarations import literal_secrets
from catalog_gen.parse.credentials.escapes import escaped_tokens_in
from catalog_gen.parse.credentials.install_records import sources_in_record
from catalog_gen.parse.credentials.literals import MASK, masked_command, runs_something
from catalog_gen.parse.credentials.tokens import token_in_binary, tokens_in
from catalog_gen.parse.decode import encoding_of

_WITHHELD = b"This file holds a credential, so it is not published.\n"
_UTF_8 = ("ascii", "utf-8", "utf-8-sig")
_SECRET_PART = re.compile(r"(?<![\w+-])[\w+-]{12,}+(?!\.\w)")

_Edit = tuple[int, int, str]  # An edit is the start and end of a secret, and what is shown in its place.


def mask(name: str, data: bytes) -> Masked:
    """Puts `…` for each credential, and keeps the lines and the encoding. `name` is the file's, without its folder."""
    encoding = encoding_of(data)
    masked = _mask_as_text(name, data, encoding) if encoding or _is_read_as_text(name) else Masked()
    # A small binary file or archive can pass for text in another encoding, such as UTF-16.
    if encoding not in _UTF_8 and (rule := token_in_binary(name, masked.data or data)):
        return Masked(_WITHHELD, (Credential(1, rule),))
    return masked


def _mask_as_text(name: str, data: bytes, encoding: str) -> Masked:
    encoding = "utf-8" if encoding in ("", "ascii") else encoding
    text = data.decode(encoding, "replace")
    tokens = sorted({*tokens_in(text), *escaped_tokens_in(text)})
    lines = dict(with_lines(text, ((start, rule) for start, _, rule in tokens)))
    text = _edited(text, [(start, end, _masked_token(text[start:end])) for start, end, _ in tokens])
    sources = list(sources_in_record(name, text))
    kinds = ((start, LOCAL_PATH if shown == MASK else "") for start, _, shown in sources)
    lines, text = dict(with_lines(text, kinds)) | lines, _edited(text, sources)
    literals = list(literal_secrets(name, text))
    lines = dict(with_lines(text, ((start, "") for start, _, _ in literals))) | lines
    if not lines:
        return Masked()
    credentials = tuple(Credential(line, rule) for line, rule in sorted(lines.items()))
    return Masked(_edited(text, literals).encode(encoding, "replace"), credentials)


def masked_text(text: str) -> str:
    """Masks the credentials in a text that is not a file, such as a commit's subject."""
    return _edited(text, [(start, end, MASK) for start, end, _ in sorted(tokens_in(text))])


def _is_read_as_text(name: str) -> bool:
    """Agents read these even if a control character makes them binary."""
    return name.lower().endswith((".md", ".json", ".yaml", ".yml", ".toml"))


def _masked_token(token: str) -> str:
    """A webhook's address or a connection string keeps its host."""
    return _SECRET_PART.sub(MASK, masked_command(token)) if runs_something(token) else MASK


def _edited(text: str, edits: list[_Edit]) -> str:
    parts, position = [], 0
    for start, end, shown in edits:
        if end > position:
            lost_lines = text.count("\n", max(start, position), end) - shown.count("\n")
            parts += [text[position:start], shown if start >= position else "", "\n" * lost_lines]
            position = end
    return "".join([*parts, text[position:]])
