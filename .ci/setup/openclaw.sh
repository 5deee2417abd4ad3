# The real OpenClaw, for test/assistants. It is no dependency of the package, so it lives in the cache.
# It needs a newer Node than Glovebox does, which comes from conda-forge.
openclaw_version=2026.9.6
export GLOVEBOX_TEST_OPENCLAW="$CACHE/openclaw/node_modules/openclaw/openclaw.mjs"
export GLOVEBOX_TEST_OPENCLAW_NODE="${GLOVEBOX_TEST_OPENCLAW_NODE:-$CACHE/openclaw-node/bin/node}"

if [ ! -x "$GLOVEBOX_TEST_OPENCLAW_NODE" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "OpenClaw needs Node 24.16 or later. Install micromamba, or set GLOVEBOX_TEST_OPENCLAW_NODE to such a node." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$CACHE/openclaw-node" --channel conda-forge nodejs=24.16.0
fi
if ! grep -qs "\"version\": \"$openclaw_version\"" "$CACHE/openclaw/node_modules/openclaw/package.json"; then
  mkdir -p "$CACHE/openclaw"
  PATH="$(dirname "$GLOVEBOX_TEST_OPENCLAW_NODE"):$PATH" \
    npm install --prefix "$CACHE/openclaw" --ignore-scripts --no-audit --no-fund "openclaw@$openclaw_version"
fi
