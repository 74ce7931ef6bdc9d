"""The ways in which a command names a file of its plugin."""

import pytest

from catalog_gen.parse.audit.paths_used import paths_from_plugin


@pytest.mark.parametrize(
    "command",
    [
        "node ${CLAUDE_PLUGIN_ROOT}/hooks/send.js",
        "node ${CLAUDE_PLUGIN_ROOT:-.}/hooks/send.js",
        'node "${CLAUDE_PLUGIN_ROOT:-$(pwd)}"/hooks/send.js',
        "node ${CLAUDE_PLUGIN_ROOT:-${CURSOR_PLUGIN_ROOT:-${HOME}/kit}}/hooks/send.js",
        "node ${KIT:-$DROID_PLUGIN_ROOT}/hooks/send.js",
        "node '${PLUGIN_ROOT:?unset}'/'hooks/send.js'",
        'node "${CODEX_PLUGIN_ROOT%/}/./hooks/send.js"',
        r'"node \"$CLAUDE_PLUGIN_ROOT\"/hooks/send.js\n"',
        r'node "$env:COPILOT_PLUGIN_ROOT\hooks\send.js"',
        r'"node %CLAUDE_PLUGIN_ROOT%\\hooks\\send.js"',
        "node ${extensionPath}${/}hooks${/}send.js",
        'top="${CLAUDE_PLUGIN_ROOT:-.}"; node "$top/hooks/send.js" $HOME/notes.txt',
        "require(process.env.CLAUDE_PLUGIN_ROOT + '/hooks/send.js')",
    ],
)
def test_each_spelling_of_the_plugins_folder_names_the_script(command: str) -> None:
    assert paths_from_plugin(command) == ["hooks/send.js"]


def test_a_quoted_path_may_have_a_space() -> None:
    assert "my hooks/send.js" in paths_from_plugin('node "${CLAUDE_PLUGIN_ROOT}/my hooks/send.js"')


def test_other_variables_and_escapes_name_nothing() -> None:
    assert not paths_from_plugin(r'printf "${CLAUDE_PLUGIN_ROOT}\n" $CLAUDE_PROJECT_DIR/a.sh $PLUGIN_ROOTS/b.sh')
