"""Makes up skills of about the size and shape of real ones. The same number gives the same skills."""

import itertools
import json
import random
from pathlib import Path

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_VOCABULARY = 30_000
_SKILLS_PER_PLUGIN = 20
_CODE = {
    "bash": 'git {0} --{1} "${2}" | grep {3}  # {4}',
    "python": 'def {0}({1}: int) -> str:\n    return {2}.{3}({1}, "{4}")',
    "typescript": 'const {0} = await {1}.{2}({{ {3}: "{4}" }});',
    "yaml": "{0}:\n  {1}: {2}\n  {3}: [{4}]",
}


class Author:
    def __init__(self) -> None:
        self.random = random.Random(0)
        self._words = ["".join(self.random.choices(_SYLLABLES, k=2 + rank % 3)) for rank in range(_VOCABULARY)]
        # As in any language, a few words are everywhere and most are rare.
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def words(self, amount: int) -> list[str]:
        return self.random.choices(self._words, cum_weights=self._weights, k=amount)

    def phrase(self, length: int) -> str:
        return " ".join(self.words(length))

    def section(self) -> str:
        parts = [f"## {self.phrase(3).capitalize()}", f"{self.phrase(35).capitalize()}."]
        parts.append("\n".join(f"- **{self.phrase(1)}**: {self.phrase(8)} `{self.phrase(1)}`" for _ in range(4)))
        if self.random.random() < 0.6:
            language, line = self.random.choice(list(_CODE.items()))
            parts.append("\n".join([f"```{language}", *(line.format(*self.words(5)) for _ in range(6)), "```"]))
        if self.random.random() < 0.2:
            rows = (f"| {self.phrase(2)} | {self.phrase(5)} |" for _ in range(5))
            parts.append("\n".join(["| Case | What to do |", "|---|---|", *rows]))
        return "\n\n".join(parts)

    def skill(self, name: str) -> str:
        description = f"{self.phrase(18).capitalize()}. Use when {self.phrase(8)}, or when {self.phrase(6)}."
        body = "\n\n".join(self.section() for _ in range(self.random.randint(3, 15)))
        return f"---\nname: {name}\ndescription: {description}\n---\n\n# {name}\n\n{body}\n"


def generate(folder: Path, amount: int) -> None:
    """A marketplace, and a project that has its own copy of every fiftieth skill."""
    author, plugins = Author(), {}
    for number in range(amount):
        plugin = f"plugin-{number // _SKILLS_PER_PLUGIN}"
        if number % 50 != 49:
            name, place = f"{'-'.join(author.words(2))}-{number}", f"plugins/{plugin}/skills"
            plugins[plugin] = {"name": plugin, "source": f"./plugins/{plugin}"}
        else:
            place = ".claude/skills"
        _write(folder / place / name / "SKILL.md", author.skill(name))
    manifest = {"name": "generated", "owner": {"name": "benchmarks"}, "plugins": list(plugins.values())}
    _write(folder / ".claude-plugin" / "marketplace.json", json.dumps(manifest))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
