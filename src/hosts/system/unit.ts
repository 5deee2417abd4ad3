import { basename, dirname } from 'node:path'
import { SYSTEM } from '../../server/system.ts'

export const NODE = `${SYSTEM.program}/bin/node`
const GLOVEBOX = `${NODE} ${SYSTEM.program}/dist/glovebox.cjs`

export const UNIT = `[Unit]
Description=Glovebox, the guard for AI agents

[Service]
User=${SYSTEM.user}
Group=${SYSTEM.user}
Environment=GLOVEBOX_HOME=${SYSTEM.home} SQLITE_TMPDIR=${SYSTEM.home}
ExecStart=${GLOVEBOX} serve --socket ${SYSTEM.socket}
Restart=always
RestartSec=1
# The greeting holds the operator's sign-in token, and some users can read the journal.
StandardOutput=null
StandardError=journal
StateDirectory=${basename(SYSTEM.home)}
StateDirectoryMode=0700
RuntimeDirectory=${basename(dirname(SYSTEM.socket))}
RuntimeDirectoryMode=0750
UMask=0077

# To judge a path, the guard must follow its links, in private folders and in /tmp too. So it may read but not
# write, has no /tmp of its own, and cannot send what it reads off the machine.
AmbientCapabilities=CAP_DAC_READ_SEARCH
CapabilityBoundingSet=CAP_DAC_READ_SEARCH
ProtectSystem=strict
ProtectHome=read-only
InaccessiblePaths=-/etc/shadow -/etc/shadow- -/etc/gshadow -/etc/gshadow- -/etc/ssh -/etc/ssl/private
IPAddressDeny=any
IPAddressAllow=localhost
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6

# MemoryDenyWriteExecute is left out, since V8 compiles code as it runs.
NoNewPrivileges=yes
PrivateDevices=yes
ProtectClock=yes
ProtectControlGroups=yes
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
LockPersonality=yes
RemoveIPC=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallFilter=~@privileged
SystemCallErrorNumber=EPERM

[Install]
WantedBy=multi-user.target
`

/** The operator's commands run as the guard's user, with nothing of the caller's environment. */
export const OPERATOR = `#!/bin/sh
PATH=/usr/sbin:/usr/bin:/sbin:/bin
[ "$(id -u)" = 0 ] || { echo "glovebox: only root can operate the system guard." >&2; exit 4; }
cd /
exec setpriv --reuid ${SYSTEM.user} --regid ${SYSTEM.user} --clear-groups --reset-env \\
  env GLOVEBOX_HOME=${SYSTEM.home} ${GLOVEBOX} "$@"
`
