# The real Hermes, for test/assistants. It is no dependency of the package, so it lives in the cache.
hermes_version=0.19.0
export GLOVEBOX_TEST_HERMES="$CACHE/hermes/bin/hermes"

if ! "$CACHE/hermes/bin/pip" freeze 2>/dev/null | grep -qx "hermes-agent==$hermes_version"; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -m venv "$CACHE/hermes"
  "$CACHE/hermes/bin/pip" install --quiet "hermes-agent[mcp]==$hermes_version" 'python-telegram-bot[webhooks]==22.6'
fi

[ -x "$CACHE/hermes/bin/ruff" ] || "$CACHE/hermes/bin/pip" install --quiet ruff==0.17.8
"$CACHE/hermes/bin/ruff" check --no-cache --line-length 120 --select ANN,B,E,F,I,UP --ignore ANN401 plugins/hermes test/assistants
"$CACHE/hermes/bin/ruff" format --no-cache --line-length 120 --check plugins/hermes test/assistants
