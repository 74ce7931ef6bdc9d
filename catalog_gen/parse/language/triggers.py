"""Reads, from a skill's own prose, when it should and should not trigger."""

import re
from collections.abc import Iterable

from catalog_gen.model.texts import DerivedTrigger, DerivedTriggerKind
from catalog_gen.parse.language.prose import (
    BULLET,
    LONGEST_TEXT,
    QUOTED,
    blocks,
    has_quotes,
    mask_quotes,
    plain,
    split_sentences,
)
from catalog_gen.parse.language.recognise import HAN
from catalog_gen.parse.language.sections import usage_sections

_Trigger = tuple[str, DerivedTriggerKind]


# Anything longer is a paragraph, not a trigger.
_LONGEST_TRIGGER = 500
_MOST_TRIGGERS = 40

_SKILL = r"(?: (?:this|it|the)(?: skill| workflow| tool)?)?"
_WHEN = r"when(?:ever)?|before|after|if|while|during|any ?time"
_USE = re.compile(
    # Mid-sentence, "use for" and "triggers on" are usually about something else, so those must open a clause.
    rf"(?:(?:^|(?<=[;:—–(,-] )|(?<=\())(?:(?:also|always|only|you must|must|must be|proactively|best|auto)[ -])*"
    rf"(?:this (?:skill|workflow) (?:should be |must be |is |can be )?)?"
    rf"(?:(?:use|used|invoke|invoked|activate[sd]?|apply|load|useful|ideal){_SKILL}"
    rf"(?: (?:proactively|only|also|especially|automatically|first))*"
    rf" (?P<link>{_WHEN}|for|to|on|with|at)\b"
    rf"|trigger(?:s|ed)?{_SKILL}(?: (?:(?P<trigger_link>{_WHEN}|for)\b|(?P<list>on|with|by|include)\b))"
    rf"|(?P<label>triggers?(?: (?:terms|phrases|keywords|words))?(?=:)|trigger (?:terms|phrases|keywords)(?: include)?)"
    rf"|(?P<bare>when)(?= (?:the |a )?(?:user|you)))"
    rf"|\b(?:use|used|invoke|invoked|activate[sd]?){_SKILL}(?: only| proactively)? (?P<inner>when(?:ever)?|before)\b)"
    r":?",
    re.IGNORECASE,
)
_MAY_LEAD_IN = re.compile(r"[ (](?:(?<=[;:—–(,-] )|(?<=\()|(?=[Uu]se|USE|[Ii]nvoke|[Aa]ctivate))")
_AVOID = re.compile(
    rf"\b(?:(?:do not|don['’]t|never|(?:should|must|does) not(?: be)?) "
    rf"(?:use|used|trigger|invoke|activate|apply){_SKILL}"
    rf"(?= (?:{_WHEN}|for|on|to|with|in|as|below|just|merely|unless)\b|:)"
    rf"|(?:^|(?<=[;:,—–-] )|(?<=\()|(?<=but ))"
    rf"(?:when not to use{_SKILL}|(?:this skill is )?not(?: intended| meant| suitable| designed)?(?= for\b| when\b)"
    rf"|(?:skip|avoid){_SKILL}(?= (?:when|for|if)\b)))"
    r"(?: for\b)?:?",
    re.IGNORECASE,
)
# "For invoices, see billing-helper" sends a request elsewhere.
_REDIRECT = re.compile(
    r"For (.{3,200}?)(?:, (?:see|use|prefer)| see| use) (?:the )?[\w:/@$-]+(?: skill)?(?: instead)?$"
)
# These cheap tests spare most sentences the patterns above.
_NEGATED = re.compile(r"not |n['’]t |never |skip |avoid ")
_HINT = re.compile(r"use|invoke|activate|trigger|when|not |skip|avoid|apply|load|ideal|for ")

_ZH_AVOID = re.compile(
    r"(?:不适用于|不适合|不要用于|不用于|请勿用于|不适用[：:])(.+)|((?:不要|请勿).{0,60}(?:使用|触发|调用).*)"
)
_ZH_LIST = re.compile(r"触发(?:词|关键词|短语|条件|场景)?(?:包括)?[：:](.+)")
_ZH_WHEN = re.compile(r"(时|前|后)[，,]?(?:必须|应该|应|请|自动|优先)?(?:使用|触发|调用|激活)(?:[此本该这]个?技能)?")
_ZH_FOR = re.compile(r"适用于(.+)|(当.{2,120}时)(?:[，,]|$)")

_ASIDE = re.compile(r" [-—–] |——|; (?=it |this |use )")
_MENTIONS = re.compile(r"(?:the )?user mentions(?: or implies)?: ?", re.IGNORECASE)
_INTRODUCES_QUOTES = re.compile(
    r"(?:\b(?:when(?:ever)?|if|the|an?|users?|someone|they|you|asks?|asked|says?|mentions?|wants?|requests?|to|for|about|"
    r"or|and|related topics|phrases?|like|such|as|things|similar|e\.g|etc|needs?|types?|on|with)\b|\W)*+",
    re.IGNORECASE,
)
_STEP_WORD = re.compile(
    r"(?<![-/])\b(?:first(?=,| [a-z])|then|next(?=,)|finally|lastly|afterwards|after that|step \d)\b(?![-/])|"
    r"首先|然后|接着|最后"
)


def derive(description: str, when_to_use: str, body: str) -> tuple[DerivedTrigger, ...]:
    """Reads the frontmatter. The body supplies triggers, or exclusions, only if the frontmatter has none."""
    derived_triggers = [DerivedTrigger(text, kind, "description") for text, kind in _from_prose(description)]
    # The key itself means "use when", so its text needs no lead-in.
    if when_to_use:
        derived_triggers += [
            DerivedTrigger(text, kind, "when_to_use")
            for text, kind in _from_section(when_to_use[:LONGEST_TEXT].split("\n"))
        ]
    has_triggers = any(derived.kind != "exclusion" for derived in derived_triggers)
    has_exclusions = any(derived.kind == "exclusion" for derived in derived_triggers)
    for avoid, lines in usage_sections(body, with_triggers=not has_triggers):
        for text, kind in _from_section(lines, avoid):
            if not (has_exclusions if kind == "exclusion" else has_triggers):
                derived_triggers.append(DerivedTrigger(text, kind, "body"))
    unique: dict[tuple[str, bool], DerivedTrigger] = {}
    for derived in derived_triggers:
        unique.setdefault((derived.text.lower(), derived.kind == "exclusion"), derived)
    wanted = [derived for derived in unique.values() if derived.kind != "exclusion"]
    unwanted = [derived for derived in unique.values() if derived.kind == "exclusion"]
    return (*wanted[:_MOST_TRIGGERS], *unwanted[:_MOST_TRIGGERS])


def retells_workflow(description: str) -> bool:
    """Tells whether a description narrates a sequence of steps and never says when to use the skill."""
    text = description[:LONGEST_TEXT].lower()
    # A cut-off description may have lost its "Use when".
    if text.rstrip().endswith(("...", "…")):
        return False
    steps = len(_STEP_WORD.findall(text))
    numbered = re.search(r"(?<![\w.])1[.)] .{1,200} \(?2[.)] .{1,200} \(?3[.)] ", text, re.DOTALL)
    arrows = len(re.findall(r"(?<=[^\W\d]) (?:→|->) (?=[^\W\d])", text))
    # One "then" is an ordinary summary; it takes more to make a procedure.
    if not numbered and arrows < 4 and (steps < 2 or not re.search("then|然后|接着|step 2|finally", text)):
        return False
    return all(kind == "exclusion" for _, kind in _from_prose(description))


def _from_prose(text: str) -> list[_Trigger]:
    """Reads free prose, where only an explicit lead-in such as "Use when" makes a trigger."""
    text = text[:LONGEST_TEXT]
    if "\n" in text and any(BULLET.match(line) for line in text.split("\n")):
        return _from_section(text.split("\n"), default=None)
    return [trigger for sentence in split_sentences(plain(text)) for trigger in _from_sentence(sentence) or ()]


def _from_sentence(sentence: str) -> list[_Trigger] | None:
    """Returns the triggers in a sentence, or None if it has no lead-in."""
    if not sentence.isascii() and HAN.search(sentence) and (triggers := _from_chinese(sentence)):
        return triggers
    lowered = sentence.lower()
    if not _HINT.search(lowered):
        return None
    masked = mask_quotes(sentence)
    if _NEGATED.search(lowered) and (avoid := _AVOID.search(masked)):
        before = sentence[: avoid.start()].removesuffix("but ").rstrip(" ,;:—–-(")
        rest = sentence[avoid.end() :]
        if sentence[: avoid.start()].endswith("("):
            rest = rest.partition(")")[0]
        # Only the first negation splits the sentence, which keeps the recursion one level deep.
        return [*(_from_sentence(before) or ()), *_as_trigger(rest, "exclusion")]
    if redirect := _REDIRECT.match(sentence):
        return _as_trigger(redirect[1], "exclusion")
    use = _find_lead_in(masked)
    return _after_lead_in(sentence, masked, use) if use else None


def _after_lead_in(sentence: str, masked: str, use: re.Match[str]) -> list[_Trigger]:
    """Returns the triggers that follow a lead-in such as "Use when"."""
    rest = sentence[use.end() :].strip()
    # What follows a dash says what the skill does, unless it quotes examples.
    aside = _ASIDE.search(masked, use.end())
    if aside and '"' not in masked[aside.end() :] and sentence.count(" ", use.end(), aside.start()) > 2:
        rest = sentence[use.end() : aside.start()].strip()
    if not rest:
        return []
    if use["list"] or use["label"]:
        return _from_list(rest)
    link = use["link"] or use["trigger_link"] or use["bare"] or use["inner"]
    return _from_conditions(f"{link.lower()} {rest}")


def _find_lead_in(masked: str) -> re.Match[str] | None:
    """Does what `_USE.search` does, but faster, by trying only the few positions that can start a lead-in."""
    for start in (0, *(found.end() for found in _MAY_LEAD_IN.finditer(masked))):
        if use := _USE.match(masked, start):
            return use
    return None


def _from_conditions(text: str) -> list[_Trigger]:
    """Splits "when A, when B, or when C" into three triggers."""
    if ", when " not in text and ", or when " not in text:
        return _from_clause(text)
    cuts = list(re.finditer(r", (?:or )?(?=when )", mask_quotes(text)))
    spans = zip([0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)], strict=True)
    return [trigger for start, end in spans for trigger in _from_clause(text[start:end])]


def _from_clause(text: str) -> list[_Trigger]:
    """Returns a condition and the phrases that it quotes. A bare "When the user says" is left out."""
    phrases = _from_quotes(text)
    if not phrases:
        return _as_trigger(text, "condition")
    masked = mask_quotes(text)
    first, last = masked.index('"'), masked.rindex('"')
    if _INTRODUCES_QUOTES.fullmatch(masked.replace("_", "")):
        return phrases
    # In `When the user asks to "a", "b", or needs advice on hooks`, the tail is a condition of its own.
    head, tail = text[:first], text[last + 1 :].lstrip(" ,")
    subject = re.match(r"when(?:ever)? (?:the |a )?user ", head)
    if (
        subject
        and re.match(r"or (?:needs|wants|asks|mentions|discusses|requests|is) ", tail)
        and _INTRODUCES_QUOTES.fullmatch(masked[:last].replace("_", ""))
    ):
        return [*phrases, *_as_trigger(subject[0] + tail.removeprefix("or "), "condition")]
    return [*_as_trigger(text, "condition"), *phrases]


def _from_quotes(text: str) -> list[_Trigger]:
    if not has_quotes(text):
        return []
    return [trigger for quote in QUOTED.finditer(text) for trigger in _as_trigger(quote[0][1:-1], "phrase")]


def _from_list(text: str) -> list[_Trigger]:
    """Reads what follows "Triggers on" as keywords if the items are short, and otherwise as one condition."""
    masked = mask_quotes(text)
    items = [text[item.start() : item.end()].strip() for item in re.finditer(r"(?:\([^()]*\)|[^,，、;；])+", masked)]
    triggers: list[_Trigger] = []
    for item in items:
        item = item.removeprefix("or ").removeprefix("and ")
        if quoted := _from_quotes(item):
            triggers += quoted
        elif item.count(" ") > 6 and '"' not in masked:
            return _as_trigger(text, "condition")
        elif item not in ("etc", "similar", "more"):
            triggers += _as_trigger(item, "condition" if item.count(" ") > 3 else "phrase")
    return triggers


def _from_chinese(sentence: str) -> list[_Trigger]:
    triggers: list[_Trigger] = []
    for clause in re.split("——|；", sentence):
        excluded: list[_Trigger] = []
        if avoid := _ZH_AVOID.search(clause):
            excluded = _as_trigger(avoid[1] or avoid[2], "exclusion")
            clause = clause[: avoid.start()]
        if listed := _ZH_LIST.search(clause):
            triggers += _from_list(listed[1])
        elif when := _ZH_WHEN.search(clause):
            # "在…之前" after the verb narrows the moment; other clauses there describe the skill.
            also = re.match(r"，(在[^，]{2,60}[前后时])|，尤其(当[^，]{2,60}时)", clause[when.end() :])
            triggers += _as_trigger(clause[: when.end(1)], "condition") + _from_quotes(clause)
            triggers += _as_trigger(also[1] or also[2], "condition") if also else []
        elif purpose := _ZH_FOR.search(clause):
            triggers += _as_trigger(purpose[1] or purpose[2], "condition") + _from_quotes(clause)
        triggers += excluded
    return triggers


def _from_section(
    lines: Iterable[str], avoid: bool = False, default: DerivedTriggerKind | None = "condition"
) -> list[_Trigger]:
    """Reads a passage about usage. A line that ends in a colon decides what the list under it means."""
    triggers: list[_Trigger] = []
    section_kind: DerivedTriggerKind | None = "exclusion" if avoid else default
    list_kind = section_kind
    for number, (is_item, block) in enumerate(blocks(lines)):
        if len(triggers) > 2 * _MOST_TRIGGERS:
            break
        text = plain(block).lstrip("✅❌✓✗⚠️ ")
        opens_list = text.endswith((":", "："))
        if is_item:
            if list_kind and not opens_list:
                triggers += _from_item(text, "exclusion" if block.startswith(("❌", "✗")) else list_kind)
            continue
        sentences = list(split_sentences(text))
        if sentences and opens_list:
            list_kind = _list_kind(sentences.pop(), section_kind, first=not triggers)
        elif number > 0:
            list_kind = None  # The section has moved on to other matters, so a list here is not about usage.
        implied_kind = section_kind if number == 0 and not opens_list else None
        triggers += _from_paragraph(sentences, implied_kind, avoid)
    return triggers


def _from_paragraph(sentences: list[str], implied_kind: DerivedTriggerKind | None, avoid: bool) -> list[_Trigger]:
    """Under a heading such as "When to use", the first paragraph needs no lead-in: its kind is implied."""
    triggers: list[_Trigger] = []
    for sentence in sentences:
        found = _from_sentence(sentence)
        if found is None and implied_kind:
            found = _from_item(sentence, implied_kind)
        triggers += found or ()
    # In an exclusion section, "use X for Y" is about another skill.
    return [(text, kind) for text, kind in triggers if kind == "exclusion" or not avoid]


def _list_kind(lead_in: str, section: DerivedTriggerKind | None, first: bool) -> DerivedTriggerKind | None:
    """Returns the kind of the items under a lead-in such as "Use this skill when:"."""
    lead_in = lead_in.lower()
    if re.search(r"(?:n['’o]t|never) skip|不[要能可得应](?:跳过|省略|忽略)", lead_in):
        return None
    if re.search(
        r"\bnot? (?:to )?(?:use|for|trigger|activate|ideal|suit)|n['’]t use|^avoid|^skip\b|^exception|不适|不要|不用",
        lead_in,
    ):
        return "exclusion"
    if re.search(
        r"\b(?:use[ds]?|when(?:ever)?|triggers?|activates?|invoke|apply|ideal|always)\b|使用|适用|触发|场景", lead_in
    ):
        return None if "instead" in lead_in else section or "condition"
    return section if first else None


def _from_item(text: str, kind: DerivedTriggerKind) -> list[_Trigger]:
    """A list item is a derived trigger even with no lead-in."""
    if mention := _MENTIONS.match(text):
        return _as_trigger(text[mention.end() :], "phrase" if kind == "condition" else kind)
    first, *others = [*split_sentences(text)] or [""]
    if kind == "exclusion":
        avoid = _AVOID.match(first)
        return _as_trigger(first[avoid.end() :] if avoid else first, kind)
    # An item such as "Teams that use X when deploying" is whole as it stands.
    if use := _USE.match(first):
        triggers = (
            _from_sentence(first) if _NEGATED.search(first.lower()) else _after_lead_in(first, mask_quotes(first), use)
        )
    else:
        triggers = _from_sentence(first) if HAN.search(first) or _AVOID.match(first) else None
    return (_from_conditions(first) if triggers is None else triggers) + [
        trigger for sentence in others for trigger in _from_sentence(sentence) or ()
    ]


def _as_trigger(text: str, kind: DerivedTriggerKind) -> list[_Trigger]:
    """Returns the text as one trigger, or as none if it would not read as a whole phrase."""
    text = text.strip() if text.endswith("...") else text.strip(" ,;:，、；：。").removesuffix(".")
    if kind != "phrase" and text.count(" → ") == 1 and text.find(" → ") > 20:
        text = text.partition(" → ")[0]  # The arrow leads to what to do, which is not part of the derived trigger.
    if text.endswith(")") and "(" not in text:
        text = text[:-1]
    if not 2 <= len(text) <= _LONGEST_TRIGGER or not any(map(str.isalpha, text)):
        return []
    if kind != "phrase":
        # A description that was cut off by a tool ends in half a clause.
        if text.endswith(("...", "…")):
            text = text[: max(0, text.rfind(", "), text.rfind("; "), text.rfind(" — "))]
        if text[:5].lower() == "when:":
            text = "when" + text[5:]
        if not text or text.lower() in ("when", "if", "when needed"):
            return []
        first = text.partition(" ")[0]
        if first.isalpha() and first.islower():
            text = text[0].upper() + text[1:]
    return [(text, kind)]
