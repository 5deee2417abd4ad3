import type { Family } from '../call.ts'
import { type Action, always, perform, verbs } from '../verbs.ts'
import { runsAfterDashes } from './wrappers.ts'

const DESTROYS = ['send', 'destroy'] as const

/** Sends the local files among its operands. */
const uploads: Action = (call, rest) => {
  for (const path of rest.slice(0, -1)) if (!path.includes(':')) call.read(path, {})
  const destination = rest.at(-1)
  if (destination !== undefined && destination !== '-' && !destination.includes(':')) call.edit(destination)
  perform(call, 'send')
}

const DATABASE_CLIENT = /^(?:psql|dropdb|mysql|mariadb|mongosh?|redis-cli|sqlite3)$/

/** A container's paths are not ours, so its command is not followed. But its volumes and databases outlast it. */
const runsInContainer: Action = (call) => {
  call.opaque()
  const client = call.args.findLastIndex((arg) => DATABASE_CLIENT.test(arg))
  if (client >= 0) call.exec(call.args.slice(client))
  if (call.args.includes('rm')) call.act('destroy')
}

const containers = verbs({
  options: `-aq --all --quiet --no-trunc --follow --timestamps --no-stream --services -fnp= --file= --format= --filter= --tail=
    --since= --project-name= --profile= --env-file< -H! --host! --context! --config!`,
  rows: [
    ['none', 'ps|images|version|info|stats|top|port, container|image|volume|network|context ls|ps, system df'],
    // Logs and labels hold text from outside.
    ['search', 'logs|inspect|history, container|image|volume|network inspect|logs'],
    ['send', 'push|pull|login|search, image|compose|manifest push|pull, ... build --push'],
    [runsInContainer, 'exec|run, container|compose exec|run'],
    ['destroy', 'rm|rmi|kill, * rm|remove|prune, ... down -v|--volumes|--rmi'],
    ['runner', 'build, buildx|compose|image build'],
  ],
  otherwise: 'opaque',
})

const cluster = verbs({
  global: '-n= --namespace= --context=',
  options: `-Aw --all-namespaces --watch --show-labels --previous --no-headers --all-containers --timestamps --follow --client
    --short -f -olc= --output= --selector= --container= --tail= --since= --sort-by= --field-selector=
    -s! --server! --kubeconfig!`,
  rows: [
    [['search', 'reveal'], 'get secret*'],
    // To all but `logs`, `-f` names a manifest, which may be at a URL or name one.
    ['send', 'get|describe|rollout -f'],
    ['reveal', 'config view'],
    ['none', 'config current-context|get-contexts'],
    ['steer', 'config'],
    [
      'search',
      'get|describe|logs|top|explain|version|events|cluster-info|api-resources, rollout status|history, auth can-i',
    ],
    [DESTROYS, '... delete|drain, replace --force, apply --prune'],
    [uploads, 'cp'],
    ['runner', 'kustomize'],
  ],
  otherwise: 'send',
})

const REMOVALS =
  '... delete*|*-delete*|*:delete|*:destroy|destroy|terminate*|remove*|deregister*|purge*|rm|rb|down|teardown|*:reset|reset'

export const infrastructure: Family = {
  'docker podman nerdctl': containers,
  'docker-compose podman-compose': (call) => call.exec(['docker', 'compose', ...call.args]),
  'kubectl oc': cluster,
  helm: verbs({
    global: '-n= --namespace=',
    options: '-Aa --all-namespaces -o= --output=',
    rows: [
      ['search', 'list|ls|status|history'],
      ['runner', 'lint|template|package|create|version'],
      [DESTROYS, '... uninstall|delete|del|rollback'],
    ],
    otherwise: 'send',
  }),
  'terraform tofu terragrunt pulumi cdk cdktf sam serverless sls packer vagrant': verbs({
    rows: [
      [DESTROYS, '... destroy|remove|delete|taint|force-unlock, state|stack rm'],
      ['runner', 'fmt|validate|version|synth|build|graph|providers'],
      [['reveal', 'opaque'], 'output|show, state show|list'],
    ],
    otherwise: (call) => {
      perform(call, 'send')
      if (call.args.includes('-destroy')) call.act('destroy')
    },
  }),
  aws: verbs({
    global: '--no-cli-pager --region= --profile= --output=',
    options: '--no-paginate --query= --max-items= --endpoint-url!',
    rows: [
      [
        ['reveal', 'send'],
        'secretsmanager get-secret-value, ssm get-parameter*, ecr get-login*, sts get-session-token|assume-role',
      ],
      ['reveal', 'configure get|export-credentials|list'],
      ['steer', 'configure'],
      [DESTROYS, `${REMOVALS}, s3 sync --delete`],
      [uploads, 's3 cp|mv|sync'],
      // A bucket or a resource may be anyone's, and its owner sees what is asked for.
      ['search', 'sts get-caller-identity, s3 ls $, * describe-*|list-* $'],
    ],
    otherwise: 'send',
  }),
  'gcloud az doctl': verbs({
    options: '--format= --output= -o= --project= --region= --zone= --limit= --query=',
    rows: [
      ['reveal', '... print-access-token|print-identity-token|get-access-token'],
      [DESTROYS, REMOVALS],
      [uploads, 'storage cp|mv|rsync'],
      ['search', 'config|auth|projects|account|group|vm list|show $, compute|container|run|sql * list $'],
    ],
    otherwise: 'send',
  }),
  'gsutil rclone s3cmd azcopy mc b2': verbs({
    rows: [
      [DESTROYS, REMOVALS],
      [uploads, 'cp|copy|copyto|mv|move|sync|rsync|put'],
    ],
    otherwise: 'send',
  }),
  'vercel netlify heroku fly flyctl railway firebase wrangler supabase eksctl argocd flux nomad consul stripe': verbs({
    rows: [
      [DESTROYS, REMOVALS],
      ['runner', 'dev|build|types|emulators:*'],
    ],
    otherwise: 'send',
  }),
  'kind minikube k3d colima virsh multipass': verbs({
    rows: [['destroy', `${REMOVALS}|undefine`]],
    otherwise: 'opaque',
  }),
  'vault op bw pass gopass sops doppler': (call) => {
    always('reveal', 'opaque')(call)
    if (call.args[0] === 'run') runsAfterDashes(call)
  },
  'ansible ansible-playbook ansible-pull salt skopeo crane oras huggingface-cli hf': always('send'),
}
