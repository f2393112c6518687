#!/bin/sh
# Checks for Python and Node, and prints the Python to use. PYTHON=... chooses one.

fail() {
    echo "$1" >&2
    exit 1
}

is_recent() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

python=
set -- .venv/bin/python python3 python3.14 python3.13 python3.12 python3.11
[ -z "$PYTHON" ] || set -- "$PYTHON"
for candidate; do
    if is_recent "$candidate"; then
        python=$candidate
        break
    fi
done
if [ -z "$python" ]; then
    found=$("${PYTHON:-python3}" --version 2>/dev/null) || found=none
    fail "pagewalk needs Python 3.11 or newer, and found $found. Install it, or name one: make PYTHON=/path/to/python3."
fi
if [ -f .venv/pyvenv.cfg ]; then
    is_recent .venv/bin/python ||
        fail "The Python in .venv no longer works or is too old. Remove .venv and try again."
elif ! "$python" -c 'import ensurepip, venv' 2>/dev/null; then
    fail "$python cannot make virtual environments. On Debian and Ubuntu, run: sudo apt-get install python3-venv"
fi

# The page's bundler needs require() of ES modules, which came with 20.19 and 22.12.
found=$(node --version 2>/dev/null) || found=none
case $found in
none | v?.* | v1?.* | v20.?.* | v20.1[0-8].* | v21.* | v22.?.* | v22.1[01].*)
    fail "pagewalk needs Node 20 (20.19 or later), or 22.12 or newer, and found $found. Install a current one from nodejs.org."
    ;;
esac
command -v npm >/dev/null ||
    fail "pagewalk needs npm, and found Node without it. On Debian and Ubuntu, run: sudo apt-get install npm"

echo "$python"
