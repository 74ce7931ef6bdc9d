"""Reads what installers wrote down about the copies that they made. Anyone may have edited these files."""

import re
import tomllib
from collections.abc import Iterator

from catalog_gen import limits
from catalog_gen.git_urls import repository_name, url_parts
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.origins import InstallRecord
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Repository
from catalog_gen.model.texts import Span
from catalog_gen.parse.credentials.masking import masked_text
from catalog_gen.parse.decode import decode
from catalog_gen.parse.manifests.read import ManifestError, mapping_of, parse_manifest, text_of
from catalog_gen.paths import join
from catalog_gen.sources.disk import Disk
from catalog_gen.text import count

_IN_PROJECT = ("skills-lock.json", "agents.lock", "agents.toml")
_IN_HOME = ".agents/.skill-lock.json"
_SHORTHAND = re.compile(r"(?:github:|gitlab:)?(\w[\w.-]*/[\w.-]+)(?:[/@#].*)?")
_REPOSITORY = re.compile(r"[\w.-]{1,100}(?:/[\w.-]{1,100}){1,6}")
_NOT_REPOSITORIES = ("local", "node_modules", "well-known")

_Records = dict[str, InstallRecord]  # The key is the skill's name.


class InstallRecords:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._read: dict[tuple[Repository, str], _Records] = {}
        self.findings: list[Finding] = []

    def of(self, skill: Skill) -> InstallRecord | None:
        for repository, path in self._files(skill):
            if (repository, path) not in self._read:
                self._read[repository, path] = self._records(repository, path)
            records = self._read[repository, path]
            if record := records.get(skill.name) or records.get(skill.location.folder_name):
                return record
        field = skill.document.fields.get("metadata")
        metadata = mapping_of(field.value if field else None)
        if "github-repo" in metadata or "local-path" in metadata:
            return InstallRecord("gh", skill.name, _repository(text_of(metadata.get("github-repo"))))
        return None

    def _files(self, skill: Skill) -> Iterator[tuple[Repository, str]]:
        for location in skill.locations:
            repository = location.source.repository
            if repository.kind == "home":
                yield repository, _IN_HOME
            elif place := self._disk.privacy.places.split(location.path):
                yield from ((repository, join(place[0].rstrip("/"), name)) for name in _IN_PROJECT)

    def _records(self, repository: Repository, path: str) -> _Records:
        line = 1
        try:
            data = self._disk.read_setting(repository.absolute(path), limits.MANIFEST_BYTES)
            if not path.endswith(".json"):
                return _from_dotagents(data)
            records, broken = _from_skills_lock(data)
            if broken:
                message = f"The installer's record has {count(broken, 'skill')} whose entry is not an object."
                self.findings.append(rules.INSTALL_RECORD.at(repository, path, message, Span(line)))
            return records
        except FileNotFoundError:
            return {}
        except OSError as error:
            problem = str(error.strerror)
        except ManifestError as error:
            problem, line = "it is not a JSON object", error.line
        except (tomllib.TOMLDecodeError, RecursionError):
            problem = "it is not valid TOML"
        except ValueError as error:
            problem = str(error)
        message = f"The installer's record is not read: {problem}."
        self.findings.append(rules.INSTALL_RECORD.at(repository, path, message, Span(line)))
        return {}


def _from_skills_lock(data: bytes) -> tuple[_Records, int]:
    """Returns the records, and the number of broken entries, which do not affect the others."""
    listed = parse_manifest(data).data.get("skills", {})
    if not isinstance(listed, dict):
        raise ValueError("`skills` is not an object with an object for each skill")
    records = {}
    for name, entry in listed.items():
        if not isinstance(entry, dict):
            continue
        source = "" if entry.get("sourceType") in _NOT_REPOSITORIES else text_of(entry.get("source"))
        records[name] = InstallRecord("skills", text_of(name), _repository(source))
    return records, len(listed) - len(records)


def _from_dotagents(data: bytes) -> _Records:
    """Reads dotagents' lock, or its settings, which list the skills. A `path:` source is the project's own."""
    listed = tomllib.loads(decode(data)[0]).get("skills", {})
    if isinstance(listed, list):
        listed = {text_of(entry): entry for entry in listed}
    sources = {name: text_of(mapping_of(entry).get("source")) for name, entry in mapping_of(listed).items()}
    return {
        name: InstallRecord("dotagents", text_of(name), _repository(source.removeprefix("git:")))
        for name, source in sources.items()
        if source and not source.startswith("path:")
    }


def _repository(source: str) -> str:
    """Returns a source's owner and name, or "" for a local path."""
    if shorthand := _SHORTHAND.fullmatch(source):
        name = shorthand[1].removesuffix(".git")
    else:
        address = re.split(r"#|/(?:-/)?tree/|(?<=\.git)@", source)[0]
        name = repository_name(address) if url_parts(address) else ""
    return name if _REPOSITORY.fullmatch(name) and masked_text(name) == name else ""
