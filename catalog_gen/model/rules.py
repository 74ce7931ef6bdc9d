"""Every rule. This one registry feeds the terminal, the site and docs/rules.md."""

from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from catalog_gen.model.findings import Consequence, Finding, Severity
from catalog_gen.model.remedies import Remedy, as_remedy
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Plugin, Repository
from catalog_gen.model.texts import Span
from catalog_gen.text import one_line, printable

_TOP = Span()
# In a third party's source, `style` is not reported, and the remedy for `files` becomes one that the team can apply.
Concerns = Literal["files", "style", "settings"]


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    consequence: Consequence
    checks: str
    remedy: str
    concerns: Concerns

    def at(
        self,
        repository: Repository,
        file: str,
        message: str,
        span: Span = _TOP,
        remedy: str | Remedy = "",
        skill: str = "",
    ) -> Finding:
        message = one_line(printable(message))
        remedy = as_remedy(remedy or self.remedy).reworded(lambda sentence: one_line(printable(sentence)))
        return Finding(self.name, self.severity, repository, file, span, message, remedy, skill, self.consequence)

    def on(self, skill: Skill, message: str, span: Span = _TOP, remedy: str | Remedy = "", file: str = "") -> Finding:
        return self.at(skill.repository, file or skill.location.path, message, span, remedy, skill.id)

    def of(self, plugin: Plugin, message: str, remedy: str | Remedy = "") -> Finding:
        repository, file, line = plugin.declared_at
        return replace(self.at(repository, file, message, Span(line), remedy), plugin=plugin.name)


RULES: dict[str, Rule] = {}


def _rule(
    name: str, severity: Severity, consequence: Consequence, checks: str, remedy: str, concerns: Concerns = "files"
) -> Rule:
    RULES[name] = Rule(name, severity, consequence, checks, remedy, concerns)
    return RULES[name]


EMPTY_SOURCE = _rule(
    "empty-source",
    "warning",
    "load",
    "A source that you named holds no skill.",
    "Correct its path, or remove it.",
    concerns="settings",
)
STALE_SOURCE = _rule(
    "stale-source",
    "warning",
    "copy",
    "A git source could not be reached, so its cached copy was used.",
    "Check the URL, your credentials and the network.",
    concerns="settings",
)
UNREACHABLE_REPOSITORY = _rule(
    "unreachable-repository",
    "warning",
    "load",
    "A repository of an `org` could not be fetched, so its skills are missing.",
    "Give the token access to it, or leave it out with `repositories`.",
    concerns="settings",
)
UNKNOWN_SKILL = _rule(
    "unknown-skill",
    "warning",
    "load",
    "An item of `include`, `collections` or `annotations`, or a `replacement`, matches no skill.",
    "Correct it, or remove it.",
    concerns="settings",
)
AMBIGUOUS_SKILL = _rule(
    "ambiguous-skill",
    "warning",
    "load",
    "A name in `collections` or `annotations` could mean several skills. That stops `export`.",
    "Write one of the choices in its place.",
    concerns="settings",
)
NOT_SHIPPED = _rule(
    "not-shipped",
    "info",
    "tidy",
    "A pattern, tag or source in `collections` also matches skills that only `org` finds. They are left out.",
    "To ship a repository's skills, name it as a source of its own.",
    concerns="settings",
)
COLLECTION_CLASH = _rule(
    "collection-clash",
    "warning",
    "copy",
    "Two skills of a collection would be installed under one name, so the later one is left out.",
    "Pick only one of them, or rename one.",
    concerns="settings",
)
USAGE_DATA = _rule(
    "usage-data",
    "warning",
    "tidy",
    "A row or a file that `usage` names cannot be read, or has a date far from the rest, so it is not counted.",
    "Correct it, or remove it. A row reads like `2026-03-01,claude-code,deploy,4`.",
    concerns="settings",
)
MISSING_SUBMODULE = _rule(
    "missing-submodule",
    "warning",
    "load",
    "A submodule was not fetched or initialised, so its files are missing.",
    "Set `submodules: true` on a git source, or run `git submodule update --init --recursive` in a local one.",
    concerns="settings",
)
DANGLING_SYMLINK = _rule(
    "dangling-symlink",
    "warning",
    "load",
    "A link among skills points at nothing.",
    "Point it at the skill, or delete it.",
)
LINK_AS_TEXT = _rule(
    "link-as-text",
    "warning",
    "load",
    "A link to a skill, a folder of skills or a manifest was checked out as a text file.",
    "If git tracks it as a link, run `git config core.symlinks true`, delete the file, and `git restore` it "
    "(Windows needs Developer Mode). Otherwise replace it with a link, or with a copy of its target.",
)
OUTSIDE_SYMLINK = _rule(
    "outside-symlink",
    "warning",
    "load",
    "A link among skills leaves its source, so it was not followed.",
    "Move the target into the source, or add it as a source.",
)
UNREADABLE = _rule(
    "unreadable",
    "error",
    "load",
    "A file or folder cannot be read.",
    "Make it an ordinary file or folder that you can read.",
)
OVER_LIMIT = _rule(
    "over-limit", "error", "load", "Input is past one of the stated limits.", "Make it smaller, or exclude it."
)
INVALID_MANIFEST = _rule(
    "invalid-manifest", "error", "load", "A marketplace or plugin manifest cannot be used.", "Correct the JSON."
)
MANIFEST_SYNTAX = _rule(
    "manifest-syntax",
    "warning",
    "tidy",
    "A manifest was read, but is not strict JSON in UTF-8.",
    "Save it as UTF-8, with no comments or trailing commas.",
    concerns="style",
)
MISSING_PLUGIN_PATH = _rule(
    "missing-plugin-path",
    "warning",
    "load",
    "A manifest names a plugin or skill folder that is not there.",
    "Correct the path. It starts with `./` and stays inside the marketplace.",
)
EMPTY_PLUGIN = _rule(
    "empty-plugin",
    "warning",
    "load",
    "A plugin installs and brings no skill, because its skills are in a folder such as `skill/` or `.apm/skills`.",
    "Name that folder under `skills` in plugin.json, or move the skills to `skills/`.",
)
BROKEN_COMPONENT = _rule(
    "broken-component",
    "warning",
    "load",
    "A plugin's command, subagent, hook or server is missing, or cannot be read.",
    "Correct the file, or the path that names it.",
)
MALFORMED_SKILL = _rule(
    "malformed-skill",
    "error",
    "load",
    "A skill has no usable frontmatter, and is skipped.",
    "Begin the file with `---`, `name: …`, `description: …` and `---`, each on its own line.",
)
INVALID_YAML = _rule(
    "invalid-yaml",
    "warning",
    "tidy",
    "Frontmatter was recovered, but is not valid YAML.",
    "Put the value in quotes.",
    concerns="style",
)
MISPLACED_FRONTMATTER = _rule(
    "misplaced-frontmatter",
    "warning",
    "tidy",
    "The file does not begin with exactly `---`.",
    "Make `---` the first line, with nothing else on it.",
    concerns="style",
)
FILE_ENCODING = _rule(
    "file-encoding",
    "warning",
    "tidy",
    "A skill is not plain UTF-8.",
    "Save it as UTF-8 without a byte order mark.",
    concerns="style",
)
FILE_NAME = _rule("file-name", "warning", "load", "`SKILL.md` is spelled in another case.", "Rename it to `SKILL.md`.")
LOST_TO_COMMENT = _rule(
    "lost-to-comment",
    "warning",
    "misleads",
    "A `#` starts a YAML comment and cuts a value short.",
    "Put the value in quotes.",
)
INVALID_FIELD = _rule(
    "invalid-field",
    "warning",
    "tidy",
    "A field holds the wrong kind of value.",
    "Give it the kind of value it expects.",
    concerns="style",
)
MISSPELT_KEY = _rule(
    "misspelt-key",
    "warning",
    "misleads",
    "A key is nearly one that agents act on, such as `user-invokable`, so they ignore it.",
    "Rename the key.",
)
MISSING_NAME = _rule(
    "missing-name", "warning", "tidy", "There is no `name`.", "Add `name:` with the folder's name.", concerns="style"
)
MISSING_DESCRIPTION = _rule(
    "missing-description",
    "warning",
    "misleads",
    "There is no `description`.",
    "Add `description:` with what the skill does and when to use it.",
)
MISSING_FIELD = _rule(
    "missing-field",
    "warning",
    "tidy",
    "A field that the `require` setting names is absent or empty.",
    "Add it to the frontmatter, at the top or under `metadata`.",
)
DISALLOWED_VALUE = _rule(
    "disallowed-value",
    "warning",
    "tidy",
    "A field has a value that the `allowed_values` setting does not list.",
    "Use one of the listed values.",
)
NAME_FORM = _rule(
    "name-form",
    "warning",
    "tidy",
    "The name is not lowercase letters and digits joined by single hyphens (Agent Skills spec).",
    "Use lowercase letters, digits and single hyphens.",
    concerns="style",
)
NAME_COLON = _rule(
    "name-colon",
    "warning",
    "tidy",
    "The name has a colon, which agents keep for a plugin's prefix.",
    "Remove the prefix: agents add the plugin's name themselves.",
    concerns="style",
)
NAME_MISMATCH = _rule(
    "name-mismatch",
    "warning",
    "tidy",
    "The name differs from the folder's (Agent Skills spec). Claude Code goes by the folder, the others by the name.",
    "Rename the folder or the skill so that they match.",
    concerns="style",
)
TOO_LONG = _rule(
    "field-too-long",
    "warning",
    "tidy",
    "`name` is over 64 characters, `description` over 1,024 or `compatibility` over 500 (Agent Skills spec).",
    "Shorten it, and move the detail into the body.",
    concerns="style",
)
NEVER_LOADED = _rule(
    "never-loaded",
    "warning",
    "load",
    "A skill lies where the agent it was meant for does not look: too deep, beside its folder, inside another"
    " skill, or hidden."
    " Only a note for a translation of a skill that its plugin ships. A skill that the one around it links to, or is"
    " a copy of, is not reported.",
    "Move it to the top of a folder that the agent reads.",
)
AGENT_REJECTS = _rule(
    "agent-rejects", "warning", "load", "An agent finds the skill and refuses it.", "Fix what the message names."
)
RESERVED_MARKETPLACE = _rule(
    "reserved-marketplace",
    "warning",
    "load",
    "Claude Code refuses to add a marketplace of this name.",
    "Give the marketplace another `name`.",
)
DUPLICATE_PLUGIN = _rule(
    "duplicate-plugin",
    "warning",
    "load",
    "Two different entries of a marketplace have one name, and only the first can be installed.",
    "Rename one of them, or remove it.",
)
ENTRY_MISMATCH = _rule(
    "entry-mismatch",
    "info",
    "tidy",
    "A marketplace entry and the plugin's own plugin.json give different names or versions.",
    "Make them agree. A version is needed in plugin.json only.",
    concerns="style",
)
OMITTED_PLUGIN = _rule(
    "omitted-plugin",
    "info",
    "load",
    "Codex or Copilot reads a marketplace file of its own, which lacks a plugin that another file lists.",
    "Add each plugin that is meant for that agent to this file.",
)
PLUGIN_NOT_INSTALLED = _rule(
    "plugin-not-installed",
    "info",
    "load",
    "An agent's settings enable a plugin that it has not installed on this machine.",
    "Add its marketplace and install it. Enabling a plugin does not fetch it.",
    concerns="settings",
)
MISSING_RENAME = _rule(
    "missing-rename",
    "warning",
    "load",
    "With `--base`: a plugin's name leaves a marketplace, and `renames` does not say what became of it. "
    "A plain removal is a note.",
    "Under `renames` in marketplace.json, map the old name to the new one, or to `null`.",
)
FOREIGN_DEPENDENCY = _rule(
    "foreign-dependency",
    "info",
    "load",
    "A plugin depends on one from another marketplace, which its users must have added.",
    "Tell users to install that plugin first.",
)
LISTING_BUDGET = _rule(
    "listing-budget",
    "warning",
    "misleads",
    "The model's list of skills is full, so Claude Code drops descriptions or Codex drops skills; or a description is"
    " cut.",
    "Shorten descriptions, set `disable-model-invocation` on skills that are only typed, or raise"
    " `skillListingBudgetFraction` in .claude/settings.json.",
)
REPLACES_COMMAND = _rule(
    "replaces-command",
    "warning",
    "copy",
    "A skill takes the name of a built-in command, such as `/compact`, which then cannot be run by that name.",
    "Rename the skill and its folder.",
)
REPLACES_BUNDLED_SKILL = _rule(
    "replaces-bundled-skill",
    "info",
    "copy",
    "A skill takes the place of one that comes with the agent, such as `/code-review`.",
    "Rename the skill and its folder, unless that is meant.",
)
SHADOWED = _rule(
    "shadowed",
    "warning",
    "copy",
    "A different skill, a skill's folder or a command has the same name. Only a note where no shown agent reads both.",
    "Rename or delete one copy. If the override is meant, ignore this rule for the path.",
)
DUPLICATE = _rule(
    "duplicate",
    "info",
    "tidy",
    "An identical skill of the same name wins.",
    "Delete one copy, or make it a link to the other.",
    concerns="style",
)
DRIFTED_COPY = _rule(
    "drifted-copy",
    "info",
    "copy",
    "A copy was edited, or projects hold differing versions of a skill that nobody publishes.",
    "Offer the edits to the original's owner, then update the copy. To keep them, turn this rule off for its path.",
)
OUTDATED_COPY = _rule(
    "outdated-copy",
    "info",
    "copy",
    "A copy equals an earlier version of its original, or a skill that has been removed.",
    "Update it with the command that `catalog-gen status` prints, or delete it.",
)
INSTALL_RECORD = _rule(
    "install-record",
    "warning",
    "copy",
    "An installer's record, such as `skills-lock.json`, cannot be read, so it says nothing of where copies came from.",
    "Restore the file from git, or delete it and install the skills again.",
)
TRIGGER_CLASH = _rule(
    "trigger-clash",
    "warning",
    "copy",
    "Skills of equal priority declare the same `/command` or `@mention`.",
    "Give the trigger to one skill, or give one a lower `priority`.",
)
SHARED_KEYWORD = _rule(
    "shared-keyword",
    "info",
    "misleads",
    "Skills of equal priority declare the same word or phrase as a trigger.",
    "Make the trigger more specific, or give one skill a lower `priority`.",
    concerns="style",
)
OVERLAP = _rule(
    "overlap",
    "info",
    "misleads",
    "Two skills seem to compete for the same requests.",
    "Say in each description what sets it apart, or list the pair under `dismissed_overlaps`.",
    concerns="style",
)
REQUEST_TAKEN = _rule(
    "request-taken",
    "warning",
    "misleads",
    "With `--base`: a change gives a skill's example request to another, or makes a skill win one that it must not.",
    "Narrow the description, or say there what it is not for. If this is meant, move the request in `evals/`.",
)
HIDDEN_TEXT = _rule(
    "hidden-text",
    "warning",
    "runs",
    "A file has invisible characters that no emoji, flag or script needs. A model reads them, and a reviewer cannot.",
    "Remove them, or in code write them as escapes. The file's page shows each one.",
)
BROKEN_LINK = _rule(
    "broken-link",
    "warning",
    "misleads",
    "A relative link leads to no file. Placeholders such as `...`, a template's links and files of the reader's own"
    " project, such as `docs/plan.md`, are passed over. Only a note where it is unclear whose file is meant.",
    "Correct the link, or add the file.",
)
BROKEN_ANCHOR = _rule(
    "broken-anchor",
    "info",
    "tidy",
    "A link names a heading that its page lacks.",
    "Correct the part after `#`.",
    concerns="style",
)
UNPUBLISHED_LINK = _rule(
    "unpublished-link",
    "info",
    "misleads",
    "A link leads to a file that is no part of any skill, so an installed copy lacks it.",
    "Move the file into the skill's folder, or link to it by URL.",
    concerns="style",
)
OUTSIDE_PLUGIN = _rule(
    "outside-plugin",
    "warning",
    "misleads",
    "A plugin's skill, command, subagent, hook or server uses a file outside its folder, which an install lacks.",
    "Copy the file into the plugin's folder, and name it there. A link may also give its URL.",
)
MISSING_FILE = _rule(
    "missing-file",
    "info",
    "misleads",
    "A skill names a file of its own, such as `references/steps.md`, that its folder does not have.",
    "Add the file, or correct the path.",
)
NOT_PORTABLE = _rule(
    "not-portable",
    "warning",
    "load",
    "A file's name, or the length of its path, stops a clone on Windows. Outside a marketplace, or where two names"
    " differ only by case, it is a note.",
    "Rename it, without any of `<>:\"?*`, a final dot or space, or a device's name such as `aux`.",
)
BROKEN_REFERENCE = _rule(
    "broken-reference",
    "warning",
    "misleads",
    "`plugin:name` names a plugin that is here and a skill that it lacks, or a subagent preloads a manual-only skill.",
    "Correct the name, or remove the reference.",
)
OVERWRITTEN_AMOUNT = _rule(
    "overwritten-amount",
    "warning",
    "misleads",
    "Prose or a shell function has text such as `$2`, which Claude Code replaces with one of the skill's arguments.",
    "In prose, put a backslash before the `$`. In a shell function, write `${2}`.",
)
HARDCODED_PATH = _rule(
    "hardcoded-path",
    "warning",
    "misleads",
    "A plugin's or a project's skill names its own files in the home folder, such as `~/.claude/skills/`.",
    "Begin the path with `${CLAUDE_SKILL_DIR}`, or write it from the skill's folder.",
)
NO_TRIGGER = _rule(
    "no-trigger",
    "info",
    "misleads",
    "The description does not say when to use the skill, and agents choose by it.",
    "Add a sentence that begins “Use when”.",
    concerns="style",
)
WORKFLOW_DESCRIPTION = _rule(
    "workflow-description",
    "info",
    "misleads",
    "The description only retells the steps, which an agent may follow instead of reading the body.",
    "Say when to use the skill, and leave the steps to the body.",
    concerns="style",
)
OVERSIZED_BODY = _rule(
    "oversized-body",
    "info",
    "tidy",
    "The body is over the 500 lines that the Agent Skills spec advises, or over 40,000 characters.",
    "Move detail into files under `references/`.",
    concerns="style",
)
EXAMPLE_RUNS = _rule(
    "example-runs",
    "warning",
    "runs",
    "An inline command stands in a code block or span. Claude Code takes it for a command all the same.",
    "If it is an example, put a backslash before the `!` or move it to `references/`. If not, take it out of the code.",
)
RUNS_ON_LOAD = _rule(
    "runs-on-load",
    "info",
    "runs",
    "An inline command runs when Claude Code loads the skill, before the model reads it.",
    "If it need not run every time, ask for it in the instructions.",
)
UNRESTRICTED_SHELL = _rule(
    "unrestricted-shell",
    "info",
    "runs",
    "`allowed-tools` lets the agent run any shell command without asking.",
    "Name the commands that it needs, as in `Bash(git status *)`.",
)
PIPED_DOWNLOAD = _rule(
    "piped-download",
    "info",
    "runs",
    "A hook, a script or any other file runs a download, or says to, so what runs can change without review.",
    "Bundle the script, or download a fixed version and verify its checksum.",
)
PRIVATE_FILE = _rule(
    "private-file",
    "warning",
    "tidy",
    "A file in a skill's folder was left out: it looks secret, git ignores it, or it links out of the source.",
    "Move it out of the skill's folder, or add it to `exclude`.",
)
CREDENTIAL = _rule(
    "credential",
    "warning",
    "runs",
    "A file holds a provider's token, or gives a server or a hook a literal secret. The site shows `…` for it, and"
    " offers no zip of the skill. The export has the real value.",
    "Revoke it, and name an environment variable in its place, as in `${API_TOKEN}`.",
)
UNREAD_FOLDER = _rule(
    "unread-folder",
    "warning",
    "runs",
    "A skill or plugin holds installed packages, such as `node_modules`, that git does not ignore. They are not read,"
    " published or exported, though an install from the repository brings them.",
    "Add the folder to .gitignore and install the packages at run time, or bundle what is needed into one script.",
)
STALE_VERSION = _rule(
    "stale-version",
    "warning",
    "copy",
    "With `--base`: a plugin's contents changed and its `version` did not, so those who installed it get no update.",
    "Raise `version`, or remove it: agents then take each commit for a new version.",
)
LFS_POINTER = _rule(
    "lfs-pointer",
    "warning",
    "misleads",
    "A file of a skill is a Git LFS pointer, so it was left out.",
    "Commit the file itself, or run `git lfs pull` in a clone and use that as the source.",
)
NOT_INSTALLABLE = _rule(
    "not-installable",
    "info",
    "tidy",
    "`npx skills` would refuse the skill, so its page does not offer that command.",
    "Fix what the message names.",
)
EXPORT_INCOMPLETE = _rule(
    "export-incomplete",
    "warning",
    "misleads",
    "`export` ships a skill or plugin without something that it uses, or cannot ship it.",
    "Move what it needs into its own folder, or have people install its whole plugin.",
)
EXPORT_NOT_PORTABLE = _rule(
    "export-not-portable",
    "warning",
    "tidy",
    "An exported file has a name that Windows refuses, such as `aux.md`, or differs from another only by case.",
    "Rename it, or list it under `exclude`. A refused name stops the whole marketplace from being cloned on Windows.",
)
EXPORT_RENAMED = _rule(
    "export-renamed",
    "warning",
    "copy",
    "`export` gives a plugin, or a skill in a plugin, another name, since its own is taken.",
    "Rename one of the two, or leave one out.",
)
NOT_RETIRED = _rule(
    "not-retired",
    "warning",
    "copy",
    "With `--base`, or in `update`: a plugin leaves the export. Codex and Copilot keep a deleted plugin's skills.",
    "Add its name to `export.retired`, which leaves an empty plugin in its place.",
    concerns="settings",
)
EXPORT_TRIMMED = _rule(
    "export-trimmed",
    "info",
    "tidy",
    "A plugin is at the top of its repository, so `export` takes only what belongs to a plugin.",
    "If it needs more, name that as `${CLAUDE_PLUGIN_ROOT}/PATH`, or give the plugin a folder of its own.",
)
