"""Runs Biome and `tsc --checkJs` on the site's scripts, for `make lint`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[1]
PROGRAMS = REPOSITORY / "tests/node/node_modules/.bin"
# These are older than the checks. Every other script is checked, so do not add to them.
LEFT_OUT = {
    "site_templates/assets/catalog.js",
    "site_templates/assets/excerpts.js",
    "site_templates/assets/facets.js",
    "site_templates/assets/listing.js",
    "site_templates/assets/nearest.js",
    "site_templates/assets/paging.js",
    "site_templates/assets/ranking.js",
    "site_templates/assets/reading.js",
    "site_templates/assets/results.js",
    "site_templates/assets/rows.js",
    "site_templates/assets/search.js",
    "site_templates/assets/shared.js",
    "site_templates/assets/try.js",
    "site_templates/assets/word-index.js",
}
TSC_OPTIONS = "--checkJs --strict --noEmit --target esnext --module esnext --lib esnext,dom --pretty false"


def passes_biome(scripts: list[str]) -> bool:
    return subprocess.run([PROGRAMS / "biome", "lint", "--error-on-warnings", *scripts]).returncode == 0


def passes_tsc(scripts: list[str]) -> bool:
    """tsc also checks whatever a script imports, and has no option against that."""
    done = subprocess.run([PROGRAMS / "tsc", *TSC_OPTIONS.split(), *scripts], stdout=subprocess.PIPE, encoding="utf-8")
    errors = re.findall(r"^\S.*(?:\n .*)*", done.stdout, re.MULTILINE)
    if done.returncode and not errors:
        sys.exit(f"tsc ended with status {done.returncode}.")
    reported = [error for error in errors if error.partition("(")[0] not in LEFT_OUT]
    print("\n".join(reported) or f"No type errors in {len(scripts)} scripts.")
    return not reported


def main() -> int:
    if not (shutil.which("node") and (PROGRAMS / "tsc").exists()):
        print("Skipped Biome and tsc, which need Node and npm.")
        return 1 if os.environ.get("CATALOG_GEN_NO_SKIPS") else 0
    os.chdir(REPOSITORY)
    found = {path.as_posix() for path in Path("site_templates").rglob("*") if path.suffix in (".js", ".mjs")}
    scripts = sorted(found - LEFT_OUT)
    results = [passes_biome(scripts), passes_tsc(scripts)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
