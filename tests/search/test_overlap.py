"""Pairs of skills that compete for the same requests."""

import pytest

from catalog_gen.analyse.overlap import seen_of, similar_pairs
from catalog_gen.parse.language.triggers import derive
from catalog_gen.parse.language.wording import Wording

LOAF = "Use when baking sourdough bread, feeding a starter or scoring loaves."
BAKER = "Use when feeding a starter, baking sourdough bread or buying flour."


def skill(name, description):
    return seen_of(Wording(name, description, "", (), derive(description, "", ""), (), "", 100))


def pairs(*documents):
    return [(overlap.first, overlap.second) for overlap in similar_pairs(documents)]


def test_reports_a_pair_with_its_shared_phrases():
    (found,) = similar_pairs(
        [skill("loaf", LOAF), skill("bikes", "Use when fixing a flat tyre."), skill("baker", BAKER)]
    )
    assert (found.first, found.second, found.shared) == (0, 2, ("baking sourdough bread", "feeding a starter"))


def test_strongest_first():
    assert pairs(skill("loaf", LOAF), skill("baker", BAKER), skill("twin", BAKER)) == [(1, 2), (0, 1), (0, 2)]


def test_chinese():
    (found,) = similar_pairs([skill("a", "当需要制作手工面条或饺子时使用"), skill("b", "制作手工面条和饺子时使用")])
    assert found.shared[0] == "制作手工面条"


def test_skills_with_one_name_do_not_overlap():
    assert pairs(skill("loaf", LOAF), skill("loaf", BAKER)) == []


def test_copies_are_reported_once():
    assert pairs(*[skill("loaf", LOAF)] * 40, skill("baker", BAKER)) == [(0, 40)]


def test_editions_of_one_skill_do_not_overlap():
    text = "Oven controller library for {}. Use when reading probes, setting timers or venting steam."
    assert pairs(skill("oven-java", text.format("Java")), skill("oven-ruby", text.format("Ruby"))) == []


def test_exclusions_are_not_shared_ground():
    excluded = "Do not use for wedding cakes, fruit pies, puff pastry or iced buns."
    assert pairs(skill("tea", f"Brews tea. {excluded}"), skill("jam", f"Boils jam. {excluded}")) == []


def test_nothing_to_compare():
    assert pairs() == pairs(skill("a", ""), skill("b", "")) == []


@pytest.mark.parametrize(
    "template", ["Runs jobs through the house gateway. Handles t{}.", "Runs t{} jobs through the gateway."]
)
def test_boilerplate_is_not_reported(template):
    documents = [skill(f"s{n}", template.format(n)) for n in range(5000)]
    assert pairs(*documents, skill("loaf", LOAF), skill("twin", LOAF)) == [(5000, 5001)]
