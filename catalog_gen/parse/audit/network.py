"""Finds the hosts that a command or script names, and the downloads that it runs."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

Found = tuple[int, str]  # A match is an offset and the text there.

# In other schemes, such as s3:// and file://, what follows the slashes is no host.
_SCHEME = re.compile(
    r"(?<![a-z])(?:https?|wss?|s?ftps?|ssh|git|rsync|tcp|udp|smtps?|imaps?|ldaps?|amqps?|mqtts?|rediss?"
    r"|postgres(?:ql)?|mysql|mongodb(?:\+srv)?|socks[45]h?)\Z",
    re.I,
)
_NAME = r"(?P<host>[a-z0-9][a-z0-9.-]*+|\[[0-9a-f:]++\])"
# A name that goes on in a variable, a pattern or a password is not known.
_WHOLE = r"(?![\w{$%*@\[]|\\\.|:(?![\d$%{<\"'`]|\s|\Z)|:\d++[a-z@])"
_AUTHORITY = re.compile(rf"://(?:[^\s/?#\\`]{{0,500}}@)?{_NAME}{_WHOLE}", re.I)
_REMOTE = re.compile(rf"@(?<=git@){_NAME}:", re.I)
_CLIENTS = ("curl", "wget", "ssh", "scp", "sftp", "rsync", "nc", "ncat", "telnet", "ping")
# The engine is several times faster if it looks behind only once it has found a name.
_CLIENT_NAME = "|".join(rf"{name}(?<![\w.-]{name})" for name in _CLIENTS)
_CLIENT = re.compile(rf"({_CLIENT_NAME}) ([^\n|;&`)]{{1,500}})")
_ARGUMENT = re.compile(r"""(?:"[^"]*+"|'[^']*+'|\S)++""")
_TARGET = re.compile(rf"(?:[^@/\s]+@)?{_NAME}(?P<rest>[:/].*)?", re.I)
_SWITCHES = {  # These options take no value, so the next word is an operand.
    "curl": re.compile(r"-[fsSLkvOiIgN46]+|--(?:silent|fail|location|insecure|show-error)"),
    "wget": re.compile(r"-[qcvN46]+|-q?O-|--quiet"),
    "rsync": re.compile(r"-[avzrP]+|--delete"),
}
_COMMON_SWITCHES = re.compile(r"-[vqzntTr46]+")
_DOMAIN = re.compile(r"(?:[a-z0-9][a-z0-9-]*+\.)++(?:[a-z]{2,}|xn--[a-z0-9-]+)|\d{1,3}(?:\.\d{1,3}){3}|localhost|\[.+")

_FOLDER = r"(?:/(?:[\w.-]{1,30}/){1,4})?"
_SHELL = r"(?:(?:ba|z|da|k|fi|a|t?c)?sh|\$SHELL|\$\{SHELL\})"
_LANGUAGE = r"(?:python[\d.]{0,5}|node(?:js)?|perl|ruby|php|lua|bun|deno run|uv run|osascript|pwsh|powershell)"
_INTERPRETER = rf"{_FOLDER}(?:{_SHELL}|{_LANGUAGE})(?:\.exe)?(?![\w.-])"
_EVALUATOR = r"(?:eval|iex|Invoke-Expression)(?![\w.-])"
_SOURCE = r"(?:source|(?<![^\s;&|(`\"'])\.)(?= )"
_WRAPPERS = (
    rf"(?:(?:{_FOLDER}(?:sudo|doas|env|exec|command|nohup|time|busybox)(?: -[ug] \S{{1,40}}+| -[\w-]++){{0,4}}"
    r"|\w{1,80}+=\S{0,200}+) ++){0,8}"
)
_OPTIONS = r"(?: ++-[\w=-]{0,40}+){0,6}"
_FETCH = r"(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)(?:\.exe)?"
# Each begins with plain letters, which the engine finds far faster than any of several.
_MAY_FETCH = [re.compile(each) for each in ("curl", "wget", "iwr", "irm(?<![a-z]irm)[ .]", "invoke-", "webclient")]

_INTO_INTERPRETER = re.compile(
    rf"\|(?<!\|\|)&?[\s\\]{{0,80}}+{_WRAPPERS}"
    rf"(?:(?P<interpreter>{_INTERPRETER})|iex\b|Invoke-Expression|{_SOURCE} /dev/stdin)",
    re.I,
)
_ARGUMENTS = re.compile(r"[^\n|;&`)#<>]{0,200}")
_STANDARD_INPUT = ("-", "/dev/stdin")
_SHELL_NAME = re.compile(rf"{_FOLDER}{_SHELL}", re.I)
_SHELL_READS_INPUT = re.compile(r"-[a-z]*s[a-z]*")
_SHELL_HAS_PROGRAM = re.compile(r"-[a-z]*c[a-z]*")
_HAS_PROGRAM = re.compile(r"-[A-Za-z]{0,4}[ceEmpr](?:[\"'].*)?|-m.+|--(?:eval|print).*|-Command")
_FILE = re.compile(r"[\"']?(?:[$~/]|[\w.-]*[./]\w)")
_DOWNLOAD = re.compile(rf"""(?<![\w-]){_FETCH}[ \t](?:\\\n|\|[ \t]*\n|"[^"\n]*"|(?!&&|\|\||; )[^\n`])++""", re.I)
_ADDRESS = re.compile(r"://|\$|\w\.\w")

# These commands run the text, or the file, that follows them.
_TAKES_TEXT = rf"(?:{_INTERPRETER}{_OPTIONS}(?: ++(?:-[a-z]{{0,4}}[cepr]|--eval|-Command)| *+<<<)|{_EVALUATOR})"
_TAKES_FILE = rf"(?:{_INTERPRETER}{_OPTIONS}|{_SOURCE})(?: *+<(?= ))?"
_FETCHING = rf" *+{_WRAPPERS}{_FOLDER}{_FETCH} "
# A signed address can be very long, so a command need not end within the part that is read.
_UP_TO_BRACKET = r"[^\n)]{1,500}+[^\n]"
_SUBSTITUTED = re.compile(
    rf"(?<![\w./-])(?:(?:{_TAKES_TEXT} *+[\"']?\$\(|{_TAKES_FILE} ++<\(){_FETCHING}{_UP_TO_BRACKET}"
    rf"|{_TAKES_TEXT} ++[\"']?`{_FETCHING}[^\n`]{{1,500}}+[^\n]"
    rf"|{_EVALUATOR} ?\({{1,4}} ?(?:{_FETCH} |New-Object (?:System\.)?Net\.WebClient\)){_UP_TO_BRACKET})",
    re.I,
)

_FETCH_COMMAND = re.compile(rf"(?<![\w-]){_FETCH} (?P<words>(?:\\\n|(?!&&|\|\|)[^\n;`])++)", re.I)
_SAVED_AS = re.compile(r"(?:(?<!\S)(?:-[a-z]*o|--output(?:-document)?|-OutFile|tee)[ =]|(?<![2&])>) *(\S+)", re.I)
_URL_FILE = re.compile(r"""://[^\s/]++[^\s?#"']*/([^\s/?#"']+)""")
_REST_OF_LINE = re.compile(r"(?:\\\n|&& *\n|[^\n`]){0,500}")
_RUNS_FILE = re.compile(
    rf"(?:&&|;)[\s\\]*+{_WRAPPERS}(?:(?:{_INTERPRETER}{_OPTIONS}|{_SOURCE}) ++(?:< *+)?|(?=[\"']?[.~$/]))"
    r"(?P<file>[^\s;&|)]++)",
    re.I,
)
# The address under `$schema` names a format, and no agent fetches it.
_SCHEMA_KEY = re.compile(r'"\$schema"\s*:\s*"https?$')


def hosts_in(text: str) -> list[Found]:
    """Finds the host names in a text, by their context. A dotted word alone is as often a file or an attribute."""
    urls = (m for m in _AUTHORITY.finditer(text) if _SCHEME.search(text, max(m.start() - 12, 0), m.start()))
    urls = (m for m in urls if not _SCHEMA_KEY.search(text, max(m.start() - 30, 0), m.start()))
    named = [(m.start(), m["host"]) for m in (*urls, *_REMOTE.finditer(text))]
    names = ((place, host.lower().rstrip(".")) for place, host in (*named, *_operands(text)))
    return sorted((place, host) for place, host in names if len(host) < 254 and _DOMAIN.fullmatch(host))


def _operands(text: str) -> Iterator[Found]:
    """Yields the hosts that are written without a scheme, as in `curl example.com/x`."""
    for found in _CLIENT.finditer(text):
        client, is_value = found[1], False
        copies = client in ("scp", "rsync")
        for word in _ARGUMENT.findall(found[2]):
            if word.startswith("-"):
                is_value = "=" not in word and not _SWITCHES.get(client, _COMMON_SWITCHES).fullmatch(word)
            elif is_value:
                is_value = False
            else:
                target = _TARGET.fullmatch(word.strip("\"'"))
                if target and (not copies or (target["rest"] or "").startswith(":")):
                    yield found.start(), target["host"]
                if not copies:
                    break


def piped_downloads(text: str) -> list[Found]:
    """Finds the downloads that a shell or another interpreter runs at once."""
    # One byte for each character keeps the offsets.
    lowercase = text.encode("ascii", "replace").lower().decode()
    places = sorted(found.start() for pattern in _MAY_FETCH for found in pattern.finditer(lowercase))
    if not places:
        return []
    return sorted([*_substituted(text, places), *_piped(text), *_saved_and_run(text, places)])


def _substituted(text: str, places: list[int]) -> Iterator[Found]:
    """Searches the lines that have one of `places`."""
    end = -1
    for place in places:
        if place > end:
            start, end = text.rfind("\n", 0, place) + 1, text.find("\n", place) % (len(text) + 1)
            yield from ((found.start(), found[0]) for found in _SUBSTITUTED.finditer(text, start, end))


def _piped(text: str) -> Iterator[Found]:
    after = 0
    for pipe in _INTO_INTERPRETER.finditer(text):
        arguments = _ARGUMENTS.findall(text[pipe.end() : pipe.end() + 200])[0].split()
        if pipe["interpreter"] and not _runs_its_input(pipe["interpreter"], arguments):
            continue
        start, after = after, pipe.end()
        for download in _DOWNLOAD.finditer(text, start, pipe.start()):
            # Without an address, the text only names the practice, as in "never curl | sh".
            if download.end() == pipe.start() and _ADDRESS.search(download[0]):
                yield download.start(), text[download.start() : pipe.end()]


def _runs_its_input(interpreter: str, arguments: list[str]) -> bool:
    """An interpreter that is given a program of its own reads the download as data."""
    is_shell = _SHELL_NAME.fullmatch(interpreter)
    for word, following in pairwise([*arguments, ""]):
        if word in _STANDARD_INPUT or (is_shell and _SHELL_READS_INPUT.fullmatch(word)):
            return True
        if (_SHELL_HAS_PROGRAM if is_shell else _HAS_PROGRAM).fullmatch(word):
            return following in _STANDARD_INPUT
        if not word.startswith("-"):
            return not _FILE.match(word)  # Any other word belongs to the surrounding sentence.
    return True


def _saved_and_run(text: str, places: list[int]) -> Iterator[Found]:
    """Yields the downloads that are saved and then run, as in `curl -o x.sh URL && sh x.sh`."""
    end = 0
    for place in places:
        if place < end or not (download := _FETCH_COMMAND.match(text, place)):
            continue
        words, end = download["words"], download.end()
        saved = {_file_name(path) for path in (*_SAVED_AS.findall(words), *_URL_FILE.findall(words))}
        rest = _REST_OF_LINE.findall(text[end : end + 500])[0]
        for run in _RUNS_FILE.finditer(rest):
            if _file_name(run["file"]) in saved:
                yield download.start(), download[0] + rest[: run.end()]
                break


def _file_name(path: str) -> str:
    return path.strip("\"'").replace("\\", "/").rpartition("/")[2]


def with_lines(text: str, found: Iterable[Found], line: int = 1) -> Iterator[tuple[int, str]]:
    """Turns ascending offsets into line numbers of a file in which the text begins on `line`."""
    before = 0
    for place, what in found:
        line, before = line + text.count("\n", before, place), place
        yield line, what
