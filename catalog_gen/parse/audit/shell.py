"""Finds where a skill asks for a shell, by an inline command or a pre-approved tool, in Claude Code's syntax."""

import re

_COMMAND_BLOCK = re.compile(r"```!(.*?)```", re.S)
_INLINE_COMMAND = re.compile(r"(?<![^\s\ufeff])!`([^`]++)`")
_CODE_SPAN = re.compile(r"`[^`\n]++`")
_ANY_COMMAND = re.compile(r"(?:Bash|PowerShell)(?:\((?:\**|(?:ba|z)?sh(?: -c)?[: ]\*)\))?")


def inline_commands(body: str) -> list[tuple[int, str]]:
    """Returns the offset and text of each command that runs as the skill loads. Claude Code ignores Markdown here."""

    def blanked(span: re.Match[str]) -> str:
        is_kept = body[span.start() - 1 : span.start()] in ("!", "`")
        return span[0] if is_kept else f"`{' ' * (len(span[0]) - 2)}`"

    found = list(_COMMAND_BLOCK.finditer(body))
    if "!`" in body:
        found += _INLINE_COMMAND.finditer(_CODE_SPAN.sub(blanked, body))
    return sorted((each.start(), each[1].strip()) for each in found if each[1].strip())


def is_unrestricted_shell(tool: str) -> bool:
    return _ANY_COMMAND.fullmatch(tool) is not None
