"""How often a skill was used, for its page."""

from datetime import date, timedelta

from catalog_gen.model.skills import Skill
from catalog_gen.model.usage import Doubt, SkillUse
from catalog_gen.render.pages.views import Context, Views

_NEVER = SkillUse({}, (), "")
_WHY_UNKNOWN: dict[Doubt | None, str] = {
    "unknown-prefix": "its name was used under a plugin that is not in the catalog, in",
    "uncounted-copy": "a project has it only for agents that have no data for",
    None: "no agent that loads it has data for",
}


def use_view(views: Views, skill: Skill) -> Context | None:
    if not (usage := views.snapshot.usage):
        return None
    use, end = usage.skills.get(skill.id, _NEVER), date.fromisoformat(usage.end)
    agents = sorted({*usage.counted_for[skill.id], *use.recent})
    ends = [end - timedelta(weeks=ago) for ago in reversed(range(len(use.weeks)))]
    return {
        "total": usage.uses(skill.id),
        "period": usage.period,
        "why_unknown": f"{_WHY_UNKNOWN[usage.doubts.get(skill.id)]} {usage.period}",
        "agents": [(views.outcomes.profiles[agent].name, use.recent.get(agent, 0)) for agent in agents],
        "weeks": list(zip(ends, use.weeks, strict=True)) if len(use.weeks) > 1 and any(use.weeks) else [],
        "most": max(use.weeks, default=0),
        "last": use.last,
        "is_shared": use.is_shared,
    }
