"""Which git sources move without anyone's approval."""

from catalog_gen.model.snapshot import Catalog


def unlocked_sources(catalog: Catalog) -> list[str]:
    """Returns the names of the git sources and fetched plugins that are neither locked nor meant to follow."""
    names = (
        source.name
        for source in catalog.sources.values()
        if (checkout := source.repository.checkout) and not checkout.locked and not (source.follow or source.discovered)
    )
    return list(dict.fromkeys(names))
