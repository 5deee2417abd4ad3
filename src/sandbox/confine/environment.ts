import { existsSync } from 'node:fs'
import { hasSecret } from '../../effects/secrets.ts'

const SECRET_NAME =
  /TOKEN|SECRET|PASS(?:W|PHRASE|$|_)|CREDENTIAL|(?:^|_)(?:AUTH|PIN|PAT|DSN)(?:_|$)|KEYS?(?:_|$)|_PWD|COOKIE/i
/** In a URL, or as an option such as `-Dhttps.proxyPassword=`. */
const PASSWORD = /:\/\/[^/\s]*@|(?:passw\w*|secret|token)=/i

/** These name something of the host's that is not there. */
const DEAD_END =
  /_PROXY$|_SOCK(?:ET)?$|^(?:DBUS_|DOCKER_HOST|DISPLAY|WAYLAND_|XDG_RUNTIME_DIR|GLOVEBOX_|GIT_CONFIG_GLOBAL|TE?MP(?:DIR)?$)/i

/** Settings of the shell and of common toolchains. A variable is not dropped for being a secret, but kept for not being one. */
const SETTING = new RegExp(
  `^(?:${[
    'PATH|HOME|USER|LOGNAME|SHELL|TERM|COLORTERM|LANG|LANGUAGE|LC_\\w+|TZ|EDITOR|VISUAL|PAGER|XDG_\\w+',
    'GIT_(?:AUTHOR|COMMITTER)_\\w+|GIT_EDITOR|PG(?:HOST|PORT|USER|DATABASE)',
    'CC|CXX|AR|LD|(?:C|CXX|CPP|LD|MAKE|RUST|RUSTDOC|GO)FLAGS|(?:LD_LIBRARY|LIBRARY|PKG_CONFIG|NODE|GEM)_PATH|CLASSPATH',
    'CPATH|C(?:PLUS)?_INCLUDE_PATH|CMAKE_\\w+|SOURCE_DATE_EPOCH|CGO_\\w+|GO(?:ARCH|AMD64|ARM64|DEBUG|EXPERIMENT|PRIVATE)',
    'CARGO_(?:BUILD|PROFILE|TARGET)_\\w+|PYTEST_ADDOPTS|DJANGO_SETTINGS_MODULE|DEBUG|JAVA_TOOL_OPTIONS|MAVEN_ARGS',
    'UV_(?:DEFAULT_INDEX|(?:EXTRA_)?INDEX(?:_URL)?)',
    'NODE_(?:ENV|OPTIONS)|PYTHON\\w+|PYENV_\\w+|RUSTUP_TOOLCHAIN|RUST_\\w+|GO(?:PATH|TOOLCHAIN)|(?:JAVA|MAVEN|GRADLE)_OPTS',
  ].join('|')})$`,
)

/** A switch, a port, a level or a version: too little to be a credential. */
const SMALL_VALUE = /^(?:\d{0,5}|[a-z]{1,11}|True|False|TRUE|FALSE|ON|OFF|\d{1,3}(?:\.\d{1,3}){1,3})$/
const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]'])
const DEFAULT_PORTS: Record<string, number> = { 'postgres:': 5432, 'postgresql:': 5432, 'mysql:': 3306, 'redis:': 6379 }

function isHarmless(name: string, value: string, opened: readonly number[]): boolean {
  if (DEAD_END.test(name) || SECRET_NAME.test(name)) return false
  const url = URL.parse(value)
  if (url && LOOPBACK.has(url.hostname)) {
    // Whoever opened the database's port means it to be used, with the password in its URL.
    if (opened.includes(Number(url.port || DEFAULT_PORTS[url.protocol]))) return true
    return !url.password && !url.search && !hasSecret(value)
  }
  if (PASSWORD.test(value) || hasSecret(value)) return false
  return SETTING.test(name) || SMALL_VALUE.test(value) || (value.startsWith('/') && existsSync(value))
}

/** What a confined command gets of `env`. `opened` are the host's ports that it can reach. */
export const confinedEnvironment = (env: NodeJS.ProcessEnv, opened: readonly number[]): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name, value = '']) => isHarmless(name, value, opened)))

/** Each package manager then installs from what it has, and does not wait for a network that is not there. */
export const OFFLINE = {
  npm_config_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
  YARN_ENABLE_NETWORK: '0',
  CARGO_NET_OFFLINE: 'true',
  GOPROXY: 'off',
  COMPOSER_DISABLE_NETWORK: '1',
  UV_OFFLINE: '1',
  PIP_RETRIES: '0',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  // pip would otherwise fall back on the home folder, and report success for packages that are thrown away.
  PIP_USER: '0',
}
