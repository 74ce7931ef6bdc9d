"""Limits on input. Each is several times the largest seen in public repositories; docs/limits.md lists them."""

KB = 1024
MB = 1024 * KB

SKILL_FILE_BYTES = 4 * MB
FRONTMATTER_CHARS = 64 * KB
MANIFEST_BYTES = 8 * MB
USAGE_FILE_BYTES = 64 * MB
YAML_DEPTH = 32
YAML_EXPANDED_SIZE = 256 * KB
FOLDER_DEPTH = 40
NAME_CHARS = 256
BUNDLE_FILES = 5000
BUNDLE_BYTES = 100 * MB
BUNDLED_FILE_BYTES = 25 * MB
SHOWN_FILE_BYTES = 1 * MB
MARKDOWN_CHARS = 1 * MB
HTML_DEPTH = 200
HIGHLIGHT_PAGE_CHARS = 256 * KB
# Pygments seeks the end of each unclosed comment or string up to the end of the code, so these two bound its time.
HIGHLIGHT_CHARS = 16 * KB  # of a code block or a data file
HIGHLIGHT_SCRIPT_CHARS = 32 * KB
HIGHLIGHT_LINE_CHARS = 2000
FORMULA_CHARS = 2000
DIAGRAM_CHARS = 16 * KB
DIAGRAM_SECONDS = 5
DIAGRAMS = 50  # on one page
DIFF_INPUT_LINES = 4000
DIFF_SHOWN_LINES = 400
INLINE_DIFFS = 200  # in one report; the rest are on the skills' pages
CATALOG_BYTES = 64 * MB  # one file of a published catalog, after decompression
CATALOG_SECONDS = 30  # for one file, with its redirects
CATALOG_REDIRECTS = 10
ORGANISATION_PAGES = 2000  # of the list of an organisation's repositories
LOG_LINE_BYTES = 32 * MB  # one export in a telemetry log
PAGES_SITE_BYTES = 1000 * 1000 * 1000
NUMBERED_LINES = 50_000
HISTORY_COMMITS = 10_000  # of one repository
HISTORY_COMPARED = 3000  # edits to skills' own files, in one repository
HISTORY_FILE_BYTES = 256 * KB
HISTORY_PAIRS = 10_000  # of a deleted and an added skill, in one commit
VERSIONS = 50
SKILL_CHANGES = 10
NEWS_WEEKS = 26
NEWS_COMMITS = 200
NEWS_PER_COMMIT = 50
FEED_ENTRIES = 100
