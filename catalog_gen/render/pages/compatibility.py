"""The report of what each agent does with each skill."""

from typing import get_args

from catalog_gen.model.verdict import Status
from catalog_gen.render.pages.filters import Filter
from catalog_gen.render.pages.views import Context, VerdictView, Views

_LATER = "loads-once-installed"


def _choice(verdict: VerdictView) -> str:
    """The filter's `loaded` is for what an agent has now."""
    return _LATER if verdict.once_installed and verdict.status == "loaded" else verdict.status


def compatibility(views: Views) -> Context:
    """Lists first the skills that the agents disagree on, starting with those that one refuses."""

    def weight(verdicts: list[VerdictView]) -> tuple[bool, bool]:
        statuses = {verdict.status for verdict in verdicts}
        return len(statuses) < 2, statuses <= {"loaded", "not-scanned"}

    def keys(verdicts: list[VerdictView]) -> str:
        return " ".join(f"{agent.id}:{_choice(verdict)}" for agent, verdict in zip(agents, verdicts, strict=True))

    snapshot, agents = views.snapshot, views.snapshot.agents
    skills = (skill for skill in (*snapshot.active, *snapshot.shadowed) if not snapshot.is_copy(skill))
    judged = [(skill, views.verdicts(skill)) for skill in skills]
    judged.sort(key=lambda row: weight(row[1]))
    filters = [
        Filter("agent", [(agent.id, agent.name) for agent in agents]),
        Filter("status", [(status, status.replace("-", " ")) for status in (*get_args(Status), _LATER)]),
    ]
    return {
        "rows": [(views.skill(skill), verdicts, keys(verdicts)) for skill, verdicts in judged],
        "disagreements": sum(not weight(verdicts)[0] for _, verdicts in judged),
        "variants": sum(not snapshot.has_row(skill) for skill, _ in judged),
        "agents": [agent.name for agent in agents] if judged else [],
        "filters": filters if judged else [],
    }
