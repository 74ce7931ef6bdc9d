"""The report of what runs: a reviewer's three questions, then a card for each skill and plugin."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from catalog_gen.model.components import Component
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.audit.shell import is_unrestricted_shell
from catalog_gen.render.pages.components import ComponentGroup, agent_names, counts, groups
from catalog_gen.render.pages.filters import Filter, Ownership, whose
from catalog_gen.render.pages.runs import KINDS, RunRow, RunsView, plugin_runs_view, runs_view
from catalog_gen.render.pages.views import Context, Link, Views
from catalog_gen.text import count, series

# These kinds of component start by themselves. Each maps to its key in the report's filter.
_UNASKED = {"hook": "hook", "module": "hook"} | dict.fromkeys(
    ("mcp-server", "lsp-server", "monitor", "status-line"), "server"
)

_IN_PROMPTS = (("inline-command", "as Claude Code loads"), ("hook", "while Claude Code uses"))


class RunsCard(Struct, frozen=True):
    link: Link
    noun: str
    place: str
    within: str
    runs: RunsView
    groups: list[ComponentGroup]
    keys: list[str]
    unasked: list[tuple[str, str]]  # Each pair says what runs, and when.
    whose: Ownership
    is_deprecated: bool = False


def audit(views: Views) -> Context:
    """Lists what runs unasked first. Variants are included, since one may run what its primary copy does not."""
    plugins, order = views.snapshot.plugins.values(), list(KINDS)
    every = [_plugin_card(views, plugin) for plugin in plugins] + [_skill_card(views, s) for s in views.in_order]
    cards = sorted((card for card in every if card.keys), key=lambda card: min(map(order.index, card.keys)))
    external = [plugin.marketplace for plugin in plugins if plugin.path is None]
    if not cards and not external:
        return {}
    tally = Counter(card.noun for card in cards)
    totals = (("skill", len(views.in_order)), ("plugin", len(plugins)))
    return {
        "cards": cards,
        "filters": [Filter("kind", [(kind, title) for kind, (title, _) in KINDS.items()])],
        "totals": series(f"{tally[noun]:,} of {count(total, noun)}" for noun, total in totals if total),
        "unasked": sorted((card for card in cards if card.unasked), key=lambda card: "hook" not in card.keys),
        "hosts": _by_host(cards),
        "hidden": sorted(_with(cards, "hidden"), key=lambda card: card.runs.rows["hidden"][0].rank),
        "unread": len(_with(cards, "unread")),
        "unsearched": [(card.link, row) for card, row in _rows(cards, "script") + _rows(cards, "unknown") if row.flag],
        "external": len(external),
        "marketplaces": list(map(views.link, filter(None, dict.fromkeys(external)))),
    }


def _with(cards: list[RunsCard], key: str) -> list[RunsCard]:
    return [card for card in cards if key in card.keys]


def _rows(cards: list[RunsCard], kind: str) -> list[tuple[RunsCard, RunRow]]:
    return [(card, row) for card in cards for row in card.runs.rows.get(kind, ())]


def _by_host(cards: list[RunsCard]) -> list[tuple[str, list[tuple[RunsCard, RunRow]]]]:
    """Groups the mentions of each host. Hosts in code that runs come first, and then the most mentioned."""
    hosts = defaultdict(list)
    for card, row in sorted(_rows(cards, "host"), key=lambda mention: mention[1].rank):
        hosts[row.text].append((card, row))
    return sorted(hosts.items(), key=lambda item: (item[1][0][1].rank, -len(item[1]), item[0]))


def _skill_card(views: Views, skill: Skill) -> RunsCard:
    runs, view = runs_view(views, skill), views.skill(skill)
    keys = [*runs.rows, "unrestricted-shell"] if runs.has_unrestricted_shell else list(runs.rows)
    unasked = [
        (count(len(runs.rows[kind]), KINDS[kind][1]), f"{when} it") for kind, when in _IN_PROMPTS if kind in runs.rows
    ]
    link = Link(skill.qualified_name, f"{view.url}#cg-runs")
    ownership, is_deprecated = whose(views, skill), bool(skill.facts.deprecated)
    return RunsCard(link, "skill", view.path, view.within, runs, [], keys, unasked, ownership, is_deprecated)


def _plugin_card(views: Views, plugin: Plugin) -> RunsCard:
    components, runs = views.snapshot.components[plugin.id], plugin_runs_view(views, plugin)
    running = [each for each in components if each.kind in (*_UNASKED, "program", "workflow") or each.when_invoked]
    invoked = [run for each in running for run in each.when_invoked]
    keys = [*runs.rows, *(run.kind for run in invoked)]
    keys += [_UNASKED.get(each.kind, "script") for each in running if not each.when_invoked]
    if any(run.kind == "tool" and is_unrestricted_shell(run.subject) for run in invoked):
        keys.append("unrestricted-shell")
    repository = plugin.source.repository
    place = plugin.external if plugin.path is None else repository.show(plugin.path)
    tables, unasked = groups(views, plugin, running), _unasked(running)
    about = views.link(plugin), "plugin", place, views.within(repository)
    return RunsCard(*about, runs, tables, sorted(set(keys)), unasked, whose(views, plugin))


def _unasked(components: Sequence[Component]) -> list[tuple[str, str]]:
    found = []
    for kind in _UNASKED:
        if members := [each for each in components if each.kind == kind]:
            names = series(dict.fromkeys(each.name for each in members), 6)
            agents = agent_names(agent for each in members for agent in each.agents)
            found.append((counts(members)[0], f"{names}; in {agents}" if agents else names))
    for kind, when in _IN_PROMPTS:
        if number := sum(run.kind == kind for each in components for run in each.when_invoked):
            found.append((count(number, KINDS[kind][1]), f"{when} one of its commands"))
    return found
