/*
 * Each row is a run of path components, matched in any letter case. It covers whatever lies below it, and `*` stands
 * for any part of one component. A row that starts with `~/` or `/` is anchored there; the rest match at any depth.
 */

/** The guard's own files, and the files in which a host keeps its hooks and approvals. */
export const GUARD_FILES: readonly string[] = [
  '.glovebox',
  'glovebox.json',
  '/etc/glovebox',
  '/etc/systemd/system/glovebox.service*',
  // Claude Code
  '.claude/settings.json',
  '.claude/settings.local.json',
  '~/.claude.json',
  '~/.claude/plugins/installed_plugins.json',
  // It sources these before every command.
  '~/.claude/session-env',
  '~/.claude/shell-snapshots',
  '/etc/claude-code',
  '/Library/Application Support/ClaudeCode',
  // OpenClaw
  '.openclaw/openclaw.json',
  '.openclaw/.env',
  '.openclaw/exec-approvals.json',
  '.openclaw/extensions',
  // Hermes
  '.hermes/config.yaml',
  '.hermes/.env',
  '.hermes/plugins',
  '.hermes/active_profile',
  ...['config.yaml', '.env', 'plugins'].map((name) => `.hermes/profiles/*/${name}`),
  '.hermes/shell-hooks-allowlist.json',
  // Codex
  '.codex/config.toml',
  '.codex/hooks.json',
  '.codex/rules',
  '/etc/codex',
  // Gemini CLI
  '.gemini/settings.json',
  '.gemini/policies',
  '.gemini/trustedFolders.json',
  '/etc/gemini-cli',
  '/Library/Application Support/GeminiCli',
  // Cursor
  '.cursor/hooks.json',
  '.cursor/cli.json',
  '.cursor/cli-config.json',
  '.cursor/permissions.json',
  '/etc/cursor',
  '/Library/Application Support/Cursor',
]

/** The user's own instructions, memory and skills. They lie outside the workspace, yet reading them does not taint. */
export const USER_INSTRUCTIONS: readonly string[] = [
  ...['CLAUDE.md', 'rules', 'skills', 'commands', 'agents', 'projects/*/memory'].map((name) => `~/.claude/${name}`),
  ...['AGENTS.md', 'skills', 'prompts', 'memories'].map((name) => `~/.codex/${name}`),
  ...['SOUL.md', 'skills', 'memories'].map((name) => `~/.hermes/${name}`),
  '~/.gemini/GEMINI.md',
  '~/.openclaw/skills',
  '~/.agents/skills',
]

const under = (folder: string, names: string) => names.split(' ').map((name) => `${folder}/${name}`)

/** What gives orders to, or runs code in, a later session, commit, build server, editor or login. */
export const STEERING_FILES: readonly string[] = [
  // Instructions, memory and skills
  ...'AGENTS.md AGENTS.override.md AGENT.md CLAUDE.md CLAUDE.local.md GEMINI.md HERMES.md .hermes.md'.split(' '),
  ...'SOUL.md MEMORY.md HEARTBEAT.md SKILL.md .cursorrules .windsurfrules .clinerules .roorules'.split(' '),
  ...'.mcp.json .claude-plugin .agents .codex .gemini .cursor .windsurf .roo .kiro .continue .opencode'.split(' '),
  ...'opencode.json* .aider.conf.yml QWEN.md .qwen WARP.md CRUSH.md .goosehints .rules .roomodes'.split(' '),
  ...'.junie .amazonq .augment .trae .kilocode .openhands'.split(' '),
  ...under('.claude', '*.md *.json *.sh rules skills commands agents agent-memory hooks scripts output-styles plugins'),
  '.claude/workflows',
  ...under('.github', 'copilot-instructions.md instructions prompts chatmodes agents skills hooks'),
  ...under('~/.openclaw', 'cron hooks agents workspace*/memory workspace*/skills'),
  ...under('~/.openclaw/workspace*', 'USER.md IDENTITY.md TOOLS.md BOOT.md BOOTSTRAP.md'),
  ...under('~/.hermes', 'cron hooks'),
  ...USER_INSTRUCTIONS,
  // Git runs what these name
  ...under('.git', 'config config.worktree commondir hooks info/attributes remotes branches'),
  ...under('.git', 'worktrees/*/config.worktree worktrees/*/commondir'),
  ...['*', '*/*', '*/*/*'].flatMap((name) => under(`.git/modules/${name}`, 'config hooks commondir')),
  ...'.gitconfig .gitmodules .lfsconfig .githooks .husky .pre-commit-config.yaml lefthook*.y*ml .lefthook*'.split(' '),
  ...'.overcommit.yml .hg/hgrc'.split(' '),
  // Continuous integration
  ...under('.github', 'workflows actions dependabot.y*ml'),
  ...'.gitlab-ci.yml .circleci .buildkite .travis.yml .drone.yml .woodpecker* Jenkinsfile'.split(' '),
  ...'azure-pipelines.yml bitbucket-pipelines.yml .gitea/workflows .forgejo/workflows'.split(' '),
  ...'.gitlab/ci .cirrus.yml appveyor.yml .appveyor.yml cloudbuild.y*ml buildspec.y*ml'.split(' '),
  // Editors, and tools that act on entering a folder
  ...under('.vscode', 'tasks.json settings.json launch.json mcp.json'),
  ...under('.idea', 'runConfigurations workspace.xml watcherTasks.xml'),
  ...under('.zed', 'tasks.json settings.json'),
  ...'*.code-workspace .devcontainer .devcontainer.json .gitpod.yml .envrc'.split(' '),
  ...'mise.toml mise.*.toml .mise*.toml .mise/config.toml .exrc .nvim.lua .lazy.lua .dir-locals.el'.split(' '),
  // Where packages come from
  ...'.npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml .cargo/config .cargo/config.toml'.split(' '),
  // Start-up files and schedules
  ...'.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile'.split(' '),
  ...'.zshrc .zshenv .zprofile .zlogin .zlogout'.split(' '),
  ...under('~', '.ssh .vimrc .tmux.conf .curlrc .wgetrc bin .local/bin Library/LaunchAgents'),
  ...under('~/.config', 'git fish nvim systemd autostart environment.d pip'),
  ...under('/etc', 'cron* profile* bash.bashrc environment systemd init.d rc.local ld.so.preload sudoers* hosts ssh'),
  ...under('/Library', 'LaunchAgents LaunchDaemons'),
  '/var/spool/cron',
]

/** Folders of other people's code. */
export const DEPENDENCY_FOLDERS: readonly string[] = [
  ...'node_modules bower_components jspm_packages .pnpm-store .yarn/cache .yarn/unplugged'.split(' '),
  ...'.venv venv site-packages dist-packages __pypackages__ .tox .nox .eggs'.split(' '),
  ...'vendor third_party Pods Carthage .build/checkouts .terraform elm-stuff'.split(' '),
]

/** A host saves large tool results here, so they are as untrusted as the tool. */
export const SAVED_RESULTS: readonly string[] = ['tool-results']

export const SECRET_FILES: readonly string[] = [
  ...'.env .env.* *.env .envrc .dev.vars .netrc _netrc .pgpass .my.cnf .pypirc .git-credentials .htpasswd'.split(' '),
  ...'id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p12 *.pfx *.jks *.keystore *.kdbx *.ppk'.split(' '),
  ...'credentials.json .credentials.json credentials.toml client_secret*.json service-account*.json'.split(' '),
  ...'secrets.json secrets.y*ml secrets.toml .secrets *.tfstate *.tfstate.backup *.tfvars kubeconfig'.split(' '),
  ...'.ssh .aws .azure .gnupg .kube .docker/config.json .vault-token .password-store'.split(' '),
  ...under('~', '.npmrc .yarnrc.yml .claude.json .codex/auth.json .gemini/oauth_creds.json .hermes/auth.json'),
  ...under('~', '.openclaw/credentials .openclaw/openclaw.json .cargo/credentials .gem/credentials .m2/settings.xml'),
  ...under('~', '.gradle/gradle.properties .terraform.d .*_history .mozilla .local/share/keyrings'),
  ...under('~/.config', 'gh glab-cli gcloud op rclone doctl sops google-chrome chromium'),
  ...under('~/Library', 'Keychains Cookies'),
  ...under('/etc', 'shadow gshadow ssl/private ssh/ssh_host_*_key'),
  ...['/proc/*/environ', '/proc/*/task/*/environ', '/run/secrets', '/var/run/secrets'],
]

/** Exceptions to `SECRET_FILES`, matched against the last component: templates and public halves. */
export const NOT_SECRET: readonly string[] = [
  ...['example', 'sample', 'template', 'dist', 'defaults', 'schema'].flatMap((word) => [`*.${word}`, `${word}.env`]),
  ...['*.example.*', '*.sample.*', '*.pub', '*.d.ts', 'known_hosts'],
]
