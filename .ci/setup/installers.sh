# Real package managers, for test/confine/installs.test.ts.
export GLOVEBOX_TEST_INSTALLERS="$CACHE/installers"

python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
command -v bundle >/dev/null || apt_install ruby ruby-bundler
if [ ! -x "$GLOVEBOX_TEST_INSTALLERS/python/bin/poetry" ]; then
  python3 -m venv "$GLOVEBOX_TEST_INSTALLERS/python"
  "$GLOVEBOX_TEST_INSTALLERS/python/bin/pip" install --quiet uv==0.14.0 poetry==2.5.4
fi
for yarn in classic:yarn@1.22.22 berry:@yarnpkg/cli-dist@4.19.0; do
  [ -x "$GLOVEBOX_TEST_INSTALLERS/${yarn%%:*}/bin/yarn" ] ||
    npm install --global --prefix "$GLOVEBOX_TEST_INSTALLERS/${yarn%%:*}" --ignore-scripts --no-audit --no-fund "${yarn#*:}"
done
