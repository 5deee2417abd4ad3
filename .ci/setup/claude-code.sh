# The real Claude Code, for test/claude-code. It is no dependency of the package, so it lives in the cache.
claude_code_version=2.1.358
claude_code_dir="$CACHE/claude-code"
export GLOVEBOX_TEST_CLAUDE="$claude_code_dir/node_modules/@anthropic-ai/claude-code/bin/claude.exe"

if ! grep -qs "\"version\": \"$claude_code_version\"" "$claude_code_dir/node_modules/@anthropic-ai/claude-code/package.json"; then
  mkdir -p "$claude_code_dir"
  npm install --prefix "$claude_code_dir" --ignore-scripts --no-audit --no-fund "@anthropic-ai/claude-code@$claude_code_version"
  # This only links the platform's binary into place.
  node "$claude_code_dir/node_modules/@anthropic-ai/claude-code/install.cjs"
fi
apt_install git curl openssl
