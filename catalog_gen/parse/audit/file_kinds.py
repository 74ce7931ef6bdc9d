"""Classifies a file. It counts as prose, a picture, a font or data only if its name and its content both agree."""

import re
from typing import Literal

from catalog_gen.model.skills import BundledFile
from catalog_gen.parse.decode import decode

FileKind = Literal["prose", "picture", "font", "data", "code", "unknown"]


def _extensions(names: str) -> frozenset[str]:
    return frozenset(names.split())


_CODE = _extensions(
    "sh bash zsh ksh fish csh nu command bats ps1 psm1 psd1 bat cmd vbs vba bas ahk applescript scpt awk sed tcl "
    "py pyw pyi pyx ipynb js cjs mjs jsx ts cts mts tsx vue svelte astro coffee gs rb rake erb pl pm php lua r rmd qmd "
    "jl m mm c h cc cpp cxx hh hpp cu cs csx fs fsx vb go rs zig nim d v swift java kt kts scala sbt groovy clj cljs "
    "ex exs erl hs ml elm dart lisp el scm rkt vim f f90 pas asm s sol gd glsl hlsl wgsl sql do sas "
    "mk mak cmake gradle bzl bazel ninja nix tf hcl bicep gemspec podspec csproj vbproj fsproj vcxproj sln "
    "dockerfile service desktop pth exe dll so dylib wasm jar class pyc"
)
_BUILD_FILE = re.compile(
    r"(?:gnu)?makefile(?:\.\w+)?|(?:docker|container)file(?:\.[\w-]+)?|cmakelists\.txt|meson\.build|configure(?:\.ac)?"
    r"|\.?(?:just|rake|gem|pod|brew|proc|vagrant|jenkins|pip|snake|tilt|earth|fast)file|build|workspace|go\.mod"
    r"|(?:pyproject|cargo|pixi|\.?mise)\.toml|setup\.cfg|tox\.ini|pom\.xml|build\.xml|(?:package|composer|deno)\.jsonc?"
    r"|\.?(?:mcp|lsp)\.json"
    r"|[\w.-]*(?:requirements|constraints)[\w.-]*\.(?:txt|in)|\.envrc|\.(?:bash|zsh)rc|\.(?:bash_|z)?profile"
    r"|(?:(?:docker-)?compose(?:[.-][\w.-]+)?|action|taskfile|environment|pubspec|\.gitlab-ci|\.pre-commit-config)\.ya?ml"
)
_BUILD_FOLDER = re.compile(r"(?:^|/)(?:\.github/workflows/[^/]+\.ya?ml|requirements/[^/]+\.txt)$")
_PROSE = _extensions("md markdown mdx mdc txt text rst adoc asciidoc org tex")
_NOTICE = re.compile(r"(?:licen[sc]e|copying)(?:[-_.].*)?|notice|readme|authors|contributors|changelog|changes|patents")
_SETTINGS = _extensions("json jsonc json5 yaml yml toml ini cfg conf properties")
_DATA = _extensions("csv tsv jsonl ndjson geojson bib cff css mplstyle mmd dot srt vtt po log")
_DATA_NAME = re.compile(
    r"\.(?:git(?:ignore|attributes|keep)|(?:docker|npm)ignore|keep|editorconfig)|version|codeowners"
)
_MARKUP: dict[str, FileKind] = {"html": "prose", "htm": "prose", "svg": "picture", "xml": "data", "xsd": "data"}
_BINARY: dict[str, FileKind] = {
    **dict.fromkeys(_extensions("png jpg jpeg gif webp avif bmp ico tif tiff heic"), "picture"),
    **dict.fromkeys(_extensions("ttf otf ttc woff woff2 eot"), "font"),
}
_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftyp|BM|\0\0\x01\0|II\*\0|MM\0\*|\0\x01\0\0|OTTO|true|ttcf|wOF[F2]|.{34}LP",
    re.S,
)
_TEMPLATE = re.compile(r"(?<=.)(?:\.(?:template|tmpl|tpl|example|sample|dist|in|j2|jinja2?|hbs|mustache))+$")

_SHEBANG = re.compile(r"#!(?!\[)")
_SCRIPTED = re.compile(
    r"<(?:[\w.-]++:)?(?:script|iframe|object|embed|exec)\b|<\?php|<%|[\s\"'/]on[a-z]{3,}+\s*+=|javascript:", re.I
)
_RUNS = (
    r"(?:\w{0,30}[_-])?(?:commands?|cmds?|scripts?|run|exec|entrypoint|shell)|bash|powershell|hooks|headersHelper"
    r"|apiKeyHelper|(?:mcp|lsp)_?Servers|(?:pre|post)_?install|(?-i:[a-z]{1,30}Command)"
)
_DECLARES_COMMAND = re.compile(
    rf"""(?:^|[{{,\[.])[ \t-]*+["']?(?:{_RUNS})["']?\s*+[:=\]]|!!python/|\\u00[4-7]\w[^"\n]{{0,40}}"\s*+:""",
    re.I | re.M,
)
# These constructs run a program when the document is typeset or compiled.
_ACTIVE_PROSE = {
    "tex": re.compile(r"\\(?:write18|directlua|ShellEscape)|\\input\s*+\{?\"?\|"),
    "mdx": re.compile(r"^(?:import|export)\s", re.M),
    "org": re.compile(r"^[ \t]*+#\+begin_src", re.I | re.M),
}


def kind_of(file: BundledFile) -> FileKind:
    name = _TEMPLATE.sub("", file.name.lower())
    extension = name.rpartition(".")[2] if "." in name else ""
    if _SHEBANG.match(_start_of(file.data)) or extension in _CODE or _is_build_file(file, name, extension):
        return "code"
    if file.is_text:
        if kind := _kind_of_text(file, name, extension):
            return kind
    elif extension in _BINARY and _SIGNATURE.match(file.head):
        return _BINARY[extension]
    # Archives and some file systems make every file executable, so the mode counts only where the name says nothing.
    return "code" if file.executable and not extension else "unknown"


def _kind_of_text(file: BundledFile, name: str, extension: str) -> FileKind | None:
    if extension in _MARKUP:
        return "code" if _SCRIPTED.search(decode(file.data)[0]) else _MARKUP[extension]
    if extension in _SETTINGS:
        return "code" if _DECLARES_COMMAND.search(decode(file.data)[0]) else "data"
    if extension in _ACTIVE_PROSE and _ACTIVE_PROSE[extension].search(decode(file.data)[0]):
        return "code"
    if extension in _PROSE or _NOTICE.fullmatch(name):
        return "prose"
    if extension in _DATA or _DATA_NAME.fullmatch(name) or not file.size:
        return "data"
    return None


def _start_of(data: bytes) -> str:
    """Returns the first characters after any byte order mark, whether the file is UTF-8, UTF-16 or UTF-32."""
    return data[:20].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")


def _is_build_file(file: BundledFile, name: str, extension: str) -> bool:
    if extension in ("md", "markdown"):  # `Dockerfile.md` is about a build file, and is not one.
        return False
    return any(map(_BUILD_FILE.fullmatch, (name, file.name.lower()))) or bool(_BUILD_FOLDER.search(file.path))
