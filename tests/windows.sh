#!/usr/bin/env bash
# Runs some of the tests with Windows' Python under Wine, for `make test-windows`.
set -euo pipefail
cd "$(dirname "$0")/.."

for program in wine micromamba x86_64-w64-mingw32-ld; do
  command -v "$program" >/dev/null ||
    { echo "Install micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64." >&2; exit 1; }
done

folder="$PWD/.venv/windows"
python="$folder/python"
export WINEPREFIX="$folder/wine" WINEDEBUG=-all WINEDLLOVERRIDES="winedbg.exe=d" # A crash must not wait for a debugger.

# Python cannot start under Wine with some kinds of standard stream, but it can with pipes.
windows_python() { true | wine "$python/python.exe" "$@" 2>&1 | sed -u 's/\r$//'; }

if [ ! -f "$python/bcryptprimitives.dll" ]; then
  # A later Python asks WMI what system this is, which crashes Wine 8.
  micromamba create --yes --quiet --prefix "$python" --override-channels --channel conda-forge \
    --platform win-64 python=3.11
  # Rust wheels import this DLL, which Wine 8 lacks.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/bcryptprimitives.def"
  x86_64-w64-mingw32-ld --shared --entry 0 -o "$python/bcryptprimitives.dll" "$folder/bcryptprimitives.def"
fi

# The package is installed as users get it. Unlike pip, uv reads the dependencies' markers as Windows would.
version=$(windows_python --version | sed -n 's/^Python //p')
.venv/bin/pip install --quiet uv
.venv/bin/uv pip install --quiet --target "$python/Lib/site-packages" --python-platform windows \
  --python-version "$version" --constraint constraints.txt --reinstall-package catalog-gen \
  . hypothesis jsonschema pytest

export WINEPATH="$python/Library/bin"
export WATCHFILES_FORCE_POLLING=1 # Wine's own notices of changes do not reach watchfiles.
export PYTHONUTF8=1               # for the tests' own files; the commands that they start do not inherit it

tests=(
  tests/agents/test_resolve.py::test_resolve_lists_every_copy_in_order_with_a_reason
  tests/building/test_other_systems.py
  tests/building/test_output_folder.py
  'tests/building/test_serve.py::test_edited_added_half_typed_and_deleted_skills_show[catalog_gen]'
  tests/pages/test_index.py
)
# There is no Windows git here, and Wine makes no links.
need_git="git_composes or give_one_index or published_schema"
need_links="behind_a_link or nothing_else_is_replaced or a_full_disk"
windows_python -P -m pytest -o pythonpath=tests -p no:cacheprovider \
  -k "not ($need_git or $need_links)" "${tests[@]}" "$@"
