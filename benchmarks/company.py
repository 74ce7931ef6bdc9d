"""Makes up a company: a library of shared skills, and services that have copied them."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchmarks.generate import Author

_COPIED = 20
_EDITIONS = 4


def commit(repository: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text, "utf-8")
    git = ["git", "-C", str(repository), "-c", "user.name=Author", "-c", "user.email=author@example.com"]
    for arguments in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Change skills"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)


def write_company(folder: Path, services: int) -> None:
    """Each service has some edition of every shared skill, and has edited one copy in five."""
    author = Author()
    editions = {name: [author.skill(name)] for name in (f"shared-{number}" for number in range(_COPIED))}
    for _ in range(_EDITIONS):
        commit(folder / "library", {f"skills/{name}/SKILL.md": texts[-1] for name, texts in editions.items()})
        for texts in editions.values():
            texts.append(f"{texts[-1]}\n{author.phrase(12)}.\n")
    roots = ["library", *(f"service-{number}" for number in range(services))]
    for service in roots[1:]:
        copies = {}
        for name, texts in editions.items():
            edit = f"\n{author.phrase(9)}.\n" if author.random.random() < 0.2 else ""
            copies[f".claude/skills/{name}/SKILL.md"] = author.random.choice(texts[:_EDITIONS]) + edit
        commit(folder / service, copies)
    _write_settings(folder, [{"path": root, "repository": True} for root in roots])


def write_services(folder: Path, amount: int, code_files: int) -> None:
    """Git sources with that many files of 10 KB each. One in five has skills."""
    author, remotes = Author(), folder / "remotes"
    code = {f"src/part-{number // 20}/file-{number}.py": author.phrase(1500) for number in range(code_files)}
    commit(remotes / "with", code)
    subprocess.run(["git", "-C", remotes / "with", "gc", "-q"], check=True)
    for number in range(amount):
        if number == amount - amount // 5:
            commit(remotes / "with", {f".claude/skills/{name}/SKILL.md": author.skill(name) for name in "abc"})
        # The clones share their files on disk, which is of no help to whoever fetches them.
        subprocess.run(["git", "clone", "-q", "--bare", remotes / "with", remotes / f"service-{number}"], check=True)
    _write_settings(folder, [{"git": (remotes / f"service-{number}").as_uri()} for number in range(amount)])


def _write_settings(folder: Path, roots: Sequence[object]) -> None:
    (folder / "docs").mkdir()
    settings = {"site_name": "Company", "plugins": [{"catalog-gen": {"roots": roots}}]}
    (folder / "mkdocs.yml").write_text(json.dumps(settings))
