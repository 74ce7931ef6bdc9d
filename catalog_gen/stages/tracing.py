"""Finds where each skill comes from, and how much it is used."""

from msgspec.structs import replace

from catalog_gen.analyse.history import former_names
from catalog_gen.analyse.usage import usage_of
from catalog_gen.memo import Memo
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Dated, Inspected, Routed, Traced, fields_of
from catalog_gen.model.sources import Provenance
from catalog_gen.parse.records import Records
from catalog_gen.sources.reader import Reader
from catalog_gen.stages.copies import originals_of


def trace(inspected: Inspected, routed: Routed, dated: Dated, reader: Reader, records: Records, memo: Memo) -> Traced:
    def provenance(skill: Skill) -> Provenance:
        """Returns where a skill comes from.

        A restricted source gets no edit link, since its branch may have moved on from what was approved.
        """
        found = memo(reader.histories().provenance, skill)
        return replace(found, edit_url="") if skill.repository.checkout and inspected.is_restricted(skill) else found

    originals = originals_of(inspected.each(inspected.published), inspected, reader, records, memo)
    return Traced(
        **fields_of(Inspected, inspected) | fields_of(Routed, routed) | fields_of(Dated, dated),
        provenance={id: provenance(skill) for id, skill in inspected.skills.items()},
        originals={each.id: each for each in originals if each.id},
        removed_originals=tuple(each for each in originals if not each.id),
        usage=usage_of(routed, inspected, inspected.counts, former_names(dated)),
    )
