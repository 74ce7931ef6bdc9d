import json
import random
import re

import pytest
from playwright.sync_api import expect
from sites import entry, previewing
from support import REPOSITORY, marketplace, skill

from catalog_gen.render.assets import VERSION

# Each box's page, label, results and status.
BOXES = {
    "header": ("catalog/sources/", "Search the site", ".cg-search ol", ".cg-search [role=status]"),
    "listing": ("", "Filter skills", ".cg-rows", ".cg-results"),
    "try": ("catalog/try/", "Request", ".cg-matches", ".cg-try [role=status]"),
}
DATA = re.compile(r"/assets/catalog-gen/(?!listing\.json)(?!.*\.(js|css)$)")
LONG_NAME = "reconcile-quarterly-ledgers-across-subsidiaries-and-their-branch"
MARKUP = "<img src=x onerror=console.error(1)>"
every_box = pytest.mark.parametrize("kind", BOXES)


def prepare_wordy(space):
    pick = random.Random(1)
    syllables = [first + second for first in "bdfghjklmnprstvwz" for second in "aeiou"]
    for n in range(260):
        body = " ".join("".join(pick.choices(syllables, k=4)) for _ in range(120))
        tags = [["Ops", "ops", "OPS", "docs"][n % 4], f"group-{n % 9}"]
        text = skill(f"filler-{n:03}", f"Use to write a report on n{n}.", f"A test. {body} only{n}here", tags=tags)
        space.write({f"skills/filler-{n:03}/SKILL.md": text})
    skills = {
        "terraform-module-library": ("Build reusable Terraform modules for any cloud.", "Keep the inputs few."),
        "cloud-costs": ("Use to lower a bill.", "A Terraform plan shows what will be paid for."),
        "brainstorming": ("Use before any creative work.", "Ask one question at a time."),
        "systematic-debugging": ("Use when something breaks.", "Find the cause first."),
        "pptx": ("Use for decks of slides. " * 20 + "It also edits speaker notes.", "Open the deck."),
        "pdf": ("Use for portable documents.", "Merge the files with qpdf, then check them."),
        "chinese": ("Use when reading.", "在修改代码之前必须先进行头脑风暴并确认需求。"),
        "ponds": ("Use for ponds.", "# Care\n\n- Feed the **axolotl** [worms](#care),\u202e\U000e0041 as `**kw` says."),
        "markup": (f"Use for a quokka {MARKUP} too.", "Plain."),
    }
    space.write({f"skills/{name}/SKILL.md": skill(name, *texts) for name, texts in skills.items()})
    space.write(
        {
            **{f"skills/filler-00{n}/notes.md": "Mind the bottleneck." for n in range(3)},
            "skills/narrow/SKILL.md": skill("narrow", "Use for jars.", "Hold the bottleneck."),
            "skills/profile/SKILL.md": skill("profile", "Use to find bottlenecks.", "List the bottlenecks."),
            "skills/pdf/references/deep.md": "Only here is the word zymurgy.",
            f"skills/{LONG_NAME}/SKILL.md": skill(LONG_NAME, "Use to balance books.", deprecated=True),
            "skills/launch/SKILL.md": skill("launch", "Use for rockets.", **{"disable-model-invocation": True}),
            ".claude-plugin/marketplace.json": marketplace(
                {"name": "kit", "source": "./kit", "description": "All for the aviary."}
            ),
            "kit/skills/birds/SKILL.md": skill("birds", "Use when feeding.", "Sweep the aviary."),
        }
    )


@pytest.fixture
def wordy_site(built):
    """Has words enough for an index of many shards."""
    return built("wordy", prepare_wordy)


class Box:
    def __init__(self, page, kind):
        _, label, results, status = BOXES[kind]
        self.page, self.input = page, page.get_by_label(label, exact=True)
        self.list, self.status = page.locator(results), page.locator(status)
        self.results, self.names = self.list.locator("li"), self.list.locator(".cg-name")
        expect(page.locator("[data-cg-module]:not([data-ready]), .cg-search:not([data-ready])")).to_have_count(0)

    def ask(self, query):
        self.input.fill(query)
        expect(self.list).to_have_attribute("aria-busy", "false")
        return self.results.first


@pytest.fixture
def open_box(visit, wordy_site):
    return lambda kind, **options: Box(visit(wordy_site, BOXES[kind][0], **options), kind)


def search(page, query):
    box = Box(page, "header")
    box.ask(query)
    return box.results


@every_box
def test_tasks_typos_prefixes_and_rare_words_find_their_skill(open_box, kind):
    box, fetched = open_box(kind), set()
    box.page.on("request", lambda request: fetched.add(request.url))
    for query, name, hit in [
        ("write a Terraform module", "terraform-module-library", "Terraform"),
        ("Could you write a Terraform module, please?", "terraform-module-library", "Terraform"),
        ("systematic-deb", "systematic-debugging", None),
        ("speaker notes", "pptx", "speaker"),
        ("qpdf", "pdf", "qpdf"),
        ("bottleneck", "narrow", "bottleneck"),
        ("头脑风暴", "chinese", "头脑风暴"),
        *((f"only{n}here", f"filler-{n:03}", f"only{n}here") for n in (0, 131, 259)),
    ]:
        first = box.ask(query)
        expect(first.locator(".cg-name")).to_have_text(name)
        if hit:
            expect(first.locator(".cg-excerpts mark").first).to_contain_text(hit)
    expect(box.status).not_to_contain_text("instead of")
    expect(box.ask("brainstroming").locator(".cg-name")).to_have_text("brainstorming")
    expect(box.status).to_contain_text("“brainstorming” instead of “brainstroming”")
    expect(box.ask("testcontainers")).to_have_count(0)
    expect(box.status).to_contain_text(re.compile("No results|No skill matches"))
    assert len(set(filter(DATA.search, fetched))) > 8


@every_box
def test_a_result_has_its_flags_its_file_and_only_text(open_box, kind):
    box = open_box(kind)
    expect(box.ask("balance books").get_by_text("deprecated")).to_have_count(1)
    expect(box.ask("rockets")).to_contain_text(re.compile("manual", re.I))
    expect(box.ask("quokka")).to_contain_text(MARKUP)
    expect(box.ask("zymurgy").locator("mark").first).to_have_text("zymurgy")
    expect(box.names).to_have_text(["pdf"])
    box.list.get_by_role("link", name="references/deep.md").click()
    expect(box.page.locator("h1")).to_have_text("references/deep.md")


@every_box
def test_an_index_that_fails_to_load_says_so_and_is_tried_again(open_box, kind):
    box = open_box(kind)
    box.page.route(DATA, lambda route: route.fulfill(body="<p>Please sign in"))
    box.ask("qpdf")
    expect(box.status).to_contain_text("could not be loaded")
    expect(box.status).not_to_contain_text(re.compile("No results|No skill"))
    box.page.unroute(DATA)
    expect(box.ask("qpdf ").locator(".cg-name")).to_have_text("pdf")
    expect(box.status).not_to_contain_text("could not be loaded")


@every_box
def test_a_late_answer_does_not_replace_a_newer_one(open_box, kind):
    box, held = open_box(kind), []
    box.ask("qpdf")
    box.page.route(DATA, lambda route: held.append(route))
    with box.page.expect_request(DATA):
        box.input.fill("terraform")
    box.ask("qpdf")
    box.page.unroute(DATA)
    # Asking the same shows when the late answer has everything that it needs.
    box.page.evaluate(
        """async (url) => {
          const { search } = await import(`${url}ranking.js`);
          const { details } = await import(`${url}details.js`);
          await details((await search("terraform", { typing: true })).results);
          await new Promise(requestAnimationFrame);
        }""",
        f"{box.page.site}assets/catalog-gen/{VERSION}/",
    )
    assert box.names.all_text_contents() == ["pdf"]


@every_box
def test_a_phone_shows_the_whole_name(open_box, kind):
    box = open_box(kind, width=390)
    name = box.ask("balance books").locator(".cg-name")
    expect(name).to_have_text(LONG_NAME)
    expect(name).to_be_in_viewport(ratio=0.99)
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")


@pytest.mark.parametrize("kind", ["header", "try"])
def test_only_the_listing_fetches_the_list_of_skills(open_box, kind):
    box = open_box(kind)
    expect(box.ask("qpdf")).to_be_visible()
    fetched = box.page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert [url for url in fetched if url.endswith("listing.json")] == []


def test_the_header_labels_a_plugin_and_puts_it_after_skills(open_box):
    box = open_box("header")
    box.ask("aviary")
    expect(box.names).to_contain_text(["birds", "kit"])
    expect(box.results.nth(1).locator(".cg-flag")).to_have_text("plugin")


def test_the_header_follows_the_keyboard(open_box, wordy_site):
    box = open_box("header")
    box.ask("report")
    expect(box.status).to_have_text(re.compile(r"^26\d results"))
    box.page.get_by_role("button", name="More results").click()
    expect(box.names.nth(10)).to_be_focused()
    box.page.keyboard.press("Escape")
    expect(box.results.first).to_be_hidden()
    box.input.fill("PDF")
    box.page.keyboard.press("Enter")
    expect(box.page).to_have_url(box.page.site + entry(wordy_site, "pdf")["url"])


def test_a_winner_ranks_above_its_shadowed_copy(visit, each_example_site):
    results = search(visit(each_example_site), "commit-message")
    expect(results.nth(0)).not_to_contain_text("shadowed")
    expect(results.nth(1)).to_contain_text(re.compile("^commit-message.*shadowed"))


def test_the_matched_words_are_shown_as_corrected(open_box):
    expect(open_box("try").ask("brainstroming").locator(".cg-matches__words")).to_have_text("Matched: brainstorming")


def test_a_weak_match_has_a_short_bar(open_box):
    box = open_box("try")
    strong, weak = (
        box.ask(query).locator("meter").evaluate("meter => meter.value")
        for query in ("reusable Terraform modules", "question")
    )
    assert weak < 0.5 < strong


def test_the_agent_is_kept_in_the_address_and_ranks_what_its_model_is_offered(open_box):
    box = open_box("try")
    expect(box.ask("rockets")).to_contain_text("launch")
    box.page.get_by_label("Offered to").select_option(label="Claude Code")
    expect(box.page).to_have_url(re.compile(r"\?request=rockets&agent=claude-code$"))
    box.page.reload()
    expect(box.status).to_have_text("No skill offered to Claude Code matches this request.")


def test_the_listing_ranks_within_its_facets_and_tags_ignore_case(visit, wordy_site):
    box = Box(visit(wordy_site, "?tag=oPs"), "listing")
    expect(box.page.locator("label:has([name=tag]:checked)")).to_have_text(["Ops195"])
    box.ask("terraform")
    expect(box.status).to_contain_text("No skill matches. Without the filters, 2 would.")
    box.page.get_by_role("button", name="Remove Tag: Ops").click()
    expect(box.names).to_have_text(["terraform-module-library", "cloud-costs"])
    box.page.get_by_label("Sort by").select_option("name")
    expect(box.names).to_have_text(["cloud-costs", "terraform-module-library"])
    box.ask("report")
    box.page.mouse.wheel(0, 100_000)
    expect(box.results.filter(has_text="filler-259").locator("mark")).to_have_text(["report"])


def test_open_filters_leave_results_on_a_phones_screen(open_box):
    box = open_box("listing", width=390)
    box.page.get_by_text("Filters", exact=True).click()
    box.page.locator("[name=tag][value=Ops]").check()
    expect(box.names.first).to_have_text("filler-000")
    expect(box.names.first).to_be_in_viewport()


def test_a_list_of_skills_that_fails_to_load_says_so(open_box):
    box = open_box("listing")
    box.page.route("**/listing.json", lambda route: route.fulfill(body="<p>Please sign in"))
    box.page.reload()
    expect(box.page.get_by_role("alert")).to_contain_text("could not be loaded")
    expect(box.names.first).to_be_visible()


def test_the_listing_answers_before_its_list_has_come(open_box):
    box, held = open_box("listing"), []
    box.page.route("**/listing.json", lambda route: held.append(route))
    box.page.reload(wait_until="domcontentloaded")
    expect(box.names.first).to_be_visible()
    box.input.fill("terraform")
    names = box.page.locator(".cg-results .cg-name:visible")
    expect(names).to_have_text(["terraform-module-library", "cloud-costs"])
    expect(box.status).to_contain_text("Filters are still loading")
    held[0].continue_()
    expect(box.status).to_contain_text("2 of 27")
    expect(names).to_have_text(["terraform-module-library", "cloud-costs"])


def test_a_result_is_drawn_before_its_excerpt_which_has_no_markup_and_hides_nothing(open_box):
    box, held = open_box("header"), []
    box.page.route("**/*.txt?*", lambda route: held.append(route))
    with box.page.expect_request("**/*.txt?*"):
        expect(box.ask("axolotl")).to_contain_text("Use for ponds.")
    held[0].continue_()
    expect(box.list.locator(".cg-excerpts")).to_have_text("Care Feed the axolotl worms, as **kw says.")
    assert box.list.text_content().isascii()


def test_the_listing_searches_beside_materials_search_plugin(visit, space):
    space.write({"skills/a/SKILL.md": skill("a", body="Gooseberry"), "skills/b/SKILL.md": skill("b")})
    space.write({"mkdocs.yml": "site_name: S\ntheme: material\nplugins: [search, catalog-gen: {roots: [skills]}]\n"})
    space.run("build", "-f", "mkdocs.yml", "-d", space.site)
    box = Box(visit(space.site), "listing")
    expect(box.ask("gooseberry").locator("mark")).to_have_text("Gooseberry")
    expect(box.names).to_have_text(["a"])
    expect(box.page.locator(".md-search")).to_be_attached()


def test_the_sites_own_pages_are_found(visit, each_example_site):
    results = search(visit(each_example_site), "lexical").filter(has_text="Make the right skill fire")
    expect(results.first.locator(".cg-flag")).to_have_text("page")


def test_search_and_live_reload_under_serve(visit, space):
    space.write({"skills/a/SKILL.md": skill("a", body="Gooseberry")})
    space.configure({"site_url": "https://example.com/sub/", "use_directory_urls": False}, roots=["skills"])
    with previewing(space, prefix="/sub/") as address:
        page = visit(address)
        search(page, "gooseberry").first.click()
        expect(page.locator(".cg-body")).to_have_text("Gooseberry")
        space.write({"skills/a/SKILL.md": skill("a", body="Damson")})
        expect(page.locator(".cg-body")).to_have_text("Damson")
        expect(search(page, "damson")).to_have_count(1)
        page.close()


@pytest.mark.parametrize("asked", ["The site is down and customers report errors", "/ship", "deploy database changes"])
def test_the_try_box_ranks_as_the_command_does(visit, space, example_site, asked):
    options = ["-f", REPOSITORY / "mkdocs.yml", "--format", "json"]
    expected = json.loads(space.run("match", asked, *options).stdout)
    page = visit(example_site, "catalog/try/")
    page.get_by_role("textbox", name="Request").fill(asked)
    expect(page.locator(".cg-matches .cg-name")).to_have_text(
        [match["qualified_name"].split(":")[-1] for match in expected]
    )
    expect(page.locator(".cg-matches li").first.locator("mark").first).to_be_visible()


def test_a_query_typed_before_the_search_module_arrives_is_answered(visit, busy_site):
    page = visit(busy_site)
    page.route("**/search.js", lambda route: None)
    page.reload(wait_until="domcontentloaded")
    page.keyboard.press("/")
    page.keyboard.insert_text("zymurgy")
    expect(page.get_by_label("Search the site")).to_have_value("zymurgy")
    page.unroute("**/search.js")
    expect(page.locator(".cg-search li")).to_have_count(1)
