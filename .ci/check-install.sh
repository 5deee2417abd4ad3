#!/usr/bin/env bash
# Installs the package outside the checkout, from `npm pack` and from a git URL, and uses each as a user would.
set -eu
repo=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GLOVEBOX_HOME=$work/home

tarball=$work/$(npm pack --silent --pack-destination "$work" | tail -n 1)
for source in "$tarball" "git+file://$repo"; do
  cd "$(mktemp -d "$work/app-XXXX")"
  echo '{ "type": "module" }' >package.json
  npm install --silent "$source"
  cp "$repo/test/installed.mjs" .
  node installed.mjs
  node_modules/.bin/glovebox demo >/dev/null
  echo "The command and the library work when installed from ${source##*/}"
done

# The suite runs on the oldest Node that is supported, and most users have a newer one.
if [ -n "${GLOVEBOX_TEST_OPENCLAW_NODE:-}" ]; then
  export PATH=${GLOVEBOX_TEST_OPENCLAW_NODE%/*}:$PATH GLOVEBOX_HOME=$work/newer-home
  node installed.mjs
  node_modules/.bin/glovebox demo >/dev/null
  echo "They also work on Node $(node --version)"
fi
