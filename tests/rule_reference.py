"""Writes docs/rules.md from the registry of rules."""

from pathlib import Path

from catalog_gen.model.rules import RULES

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
HEAD = """<!-- Written by tests/rule_reference.py from catalog_gen/model/rules.py. -->

# Rules

[Find and fix faults](check.md#severities) says how to change a severity or ignore a rule.

| Rule | Severity | Found when | Remedy |
|---|---|---|---|
"""


def reference():
    return HEAD + "".join(f"| `{r.name}` | {r.severity} | {r.checks} | {r.remedy} |\n" for r in RULES.values())


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
