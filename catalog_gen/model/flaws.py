"""The kinds of flaw in a skill file. Profiles say which of them an agent refuses; rules report them."""

from dataclasses import dataclass

from catalog_gen.model import rules
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.rules import Rule
from catalog_gen.model.texts import Document, Flaw


@dataclass(frozen=True)
class FlawInfo:
    rule: Rule | None  # It is None if only an agent's verdict mentions the flaw.
    problem: str  # `{}` stands for the flaw's detail.
    remedy: str = ""
    fatal: bool = False


_QUOTE = "Put the value in quotes."
KINDS: dict[FlawKind, FlawInfo] = {
    "unreadable": FlawInfo(rules.UNREADABLE, "the file cannot be read: {}", fatal=True),
    "over-limit": FlawInfo(rules.OVER_LIMIT, "the file is refused: {}", fatal=True),
    "lfs-pointer": FlawInfo(rules.LFS_POINTER, "it is a Git LFS pointer, not the file", fatal=True),
    "no-frontmatter": FlawInfo(rules.MALFORMED_SKILL, "there is no frontmatter", fatal=True),
    "empty-frontmatter": FlawInfo(rules.MALFORMED_SKILL, "the frontmatter has no `key: value` line", fatal=True),
    "unclosed-frontmatter": FlawInfo(
        rules.MALFORMED_SKILL, "the frontmatter is never closed", "Add a `---` line after its last field.", fatal=True
    ),
    "broken-field": FlawInfo(
        rules.MALFORMED_SKILL, "{} opens a quote or bracket and never closes it", "Close it, or remove it.", fatal=True
    ),
    "utf-16": FlawInfo(rules.FILE_ENCODING, "the file is saved as {}"),
    "bom": FlawInfo(rules.FILE_ENCODING, "the file begins with a byte order mark"),
    "not-utf-8": FlawInfo(rules.FILE_ENCODING, "some bytes are not UTF-8 (they are shown as {})"),
    "cr-line-ends": FlawInfo(rules.FILE_ENCODING, "lines end in a bare carriage return", "Save it with LF line ends."),
    "text-above": FlawInfo(rules.MISPLACED_FRONTMATTER, "{} stands above the frontmatter"),
    "space-after-dashes": FlawInfo(rules.MISPLACED_FRONTMATTER, "a space follows the opening `---`"),
    "colon": FlawInfo(rules.INVALID_YAML, "{} has a colon outside quotes"),
    "colon-continued": FlawInfo(
        rules.INVALID_YAML,
        "{} runs over several lines and has a colon outside quotes",
        "Begin the value with `>-`, and indent its text on the lines below.",
    ),
    "special-start": FlawInfo(rules.INVALID_YAML, "{} begins with a character that YAML reserves"),
    "broken-yaml": FlawInfo(
        rules.INVALID_YAML, "{} is not valid YAML", "Check its quotes, its indent and the space after the colon."
    ),
    "tab-indent": FlawInfo(rules.INVALID_YAML, "{} is indented with a tab", "Indent with spaces."),
    "repeated-key": FlawInfo(rules.INVALID_YAML, "{} is given twice", "Keep one of them."),
    "key-case": FlawInfo(rules.INVALID_FIELD, "agents do not read {} in this case", "Write the key in lowercase."),
    "misspelt-key": FlawInfo(rules.MISSPELT_KEY, "the key {}"),
    "comment": FlawInfo(rules.LOST_TO_COMMENT, "“{}” is read as a comment, and no agent sees it"),
    "dashes": FlawInfo(
        rules.INVALID_FIELD, "Claude Code ends the frontmatter at the `---` in {}", "Use another kind of dash."
    ),
    "no-name": FlawInfo(rules.MISSING_NAME, "there is no `name`"),
    "empty-name": FlawInfo(rules.MISSING_NAME, "`name` is empty"),
    "name-not-text": FlawInfo(rules.INVALID_FIELD, "`name` is read as a {}", _QUOTE),
    "name-collection": FlawInfo(rules.INVALID_FIELD, "`name` is read as a {}", _QUOTE),
    "long-name": FlawInfo(rules.TOO_LONG, "`name` has {} characters, over 64"),
    "name-symbols": FlawInfo(None, "`name` has characters other than ASCII letters, digits and `-_.:`", "Remove them."),
    "no-description": FlawInfo(rules.MISSING_DESCRIPTION, "there is no `description`"),
    "empty-description": FlawInfo(rules.MISSING_DESCRIPTION, "`description` is empty"),
    "null-description": FlawInfo(rules.MISSING_DESCRIPTION, "`description` has no value"),
    "description-not-text": FlawInfo(rules.INVALID_FIELD, "`description` is read as a {}", _QUOTE),
    "description-collection": FlawInfo(rules.INVALID_FIELD, "`description` is read as a {}", _QUOTE),
    "long-description": FlawInfo(rules.TOO_LONG, "`description` has {} characters, over 1,024"),
    "long-compatibility": FlawInfo(rules.TOO_LONG, "`compatibility` has {} characters, over 500"),
    "metadata-not-mapping": FlawInfo(
        rules.INVALID_FIELD, "`metadata` is not a mapping", "Give it `key: value` lines, indented below it."
    ),
    "switch-not-boolean": FlawInfo(rules.INVALID_FIELD, "{} is not a boolean", "Write true or false, without quotes."),
    "date": FlawInfo(None, "{} is read as a date or a number", _QUOTE),
    "null-name": FlawInfo(None, "`name` has no value", "Give it the folder's name."),
    "wide-description": FlawInfo(
        None, "`description` has {} characters, over 1,024, counting outer spaces and each emoji as two", "Shorten it."
    ),
    "yaml-tag": FlawInfo(None, "{} begins with `!`, which YAML takes for a tag", _QUOTE),
    "control-character": FlawInfo(None, "the frontmatter holds a control character", "Remove it."),
    "hint-not-text": FlawInfo(None, "`argument-hint` is read as a {}", _QUOTE),
    "tools-not-text": FlawInfo(None, "`allowed-tools` is read as a {}", "List the tools by name."),
    "priority-not-number": FlawInfo(
        rules.INVALID_FIELD, "`priority` is not a whole number, so 100 is used", "Write a number; lower comes first."
    ),
}


def problem(flaw: Flaw) -> str:
    return KINDS[flaw.kind].problem.replace("{}", flaw.detail)


def sentence(flaw: Flaw) -> str:
    text = problem(flaw)
    return f"{text[0].upper()}{text[1:]}."


def remedy(flaw: Flaw) -> str:
    kind = KINDS[flaw.kind]
    return kind.remedy or (kind.rule.remedy if kind.rule else "")


def fatal_flaw(document: Document) -> Flaw | None:
    return next((flaw for flaw in document.flaws if KINDS[flaw.kind].fatal), None)
