# Lints and type-checks training/, without its heavy dependencies.
python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
[ -x "$CACHE/python/bin/pip" ] || python3 -m venv "$CACHE/python"
"$CACHE/python/bin/pip" install --quiet ruff==0.17.8 mypy==2.5.0
(
  cd training
  "$CACHE/python/bin/ruff" check .
  "$CACHE/python/bin/ruff" format --check .
  "$CACHE/python/bin/mypy" .
)
