import type { Label, Labels } from '../schema.ts'
import { each, roles } from '../table.ts'

// GitHub's own server, and the reference server that it replaced. Their tool names do not clash.

type ByRole = Parameters<typeof roles>[0]

/** The repository is who gets to read it. Whoever is assigned or asked to review is told as well. */
const inRepository = (effect: Label['effect'], others: ByRole = {}): Label => ({
  effect,
  kind: 'repository',
  args: roles({ destination: 'owner/repo assignees reviewers organization', ...others }),
})

const removesOn = (label: Label, ...method: string[]): Label => ({
  ...label,
  when: [{ if: { method }, ...label, effect: 'delete' }],
})

const ISSUE = {
  item: 'issue_number pullNumber',
  text: 'title body',
  value: 'method labels milestone type state state_reason duplicate_of base draft maintainer_can_modify',
}

const review = inRepository('send', {
  text: 'body comments',
  value: 'method event pullNumber pull_number commitID commit_id',
})

const project: Label = {
  effect: 'write',
  args: roles({
    destination: 'owner',
    item: 'item_id',
    text: 'updated_field',
    value: 'method owner_type project_number item_type',
  }),
}

export const GITHUB: Labels = {
  // Anyone can write in a public repository, and a private one is not the public web: all of it is external.
  ...each<Label>(
    { effect: 'search' },
    `get_me get_teams get_team_members search_users search_orgs search_repositories search_code
    get_file_contents get_repository_tree get_commit list_commits list_branches get_tag list_tags
    get_latest_release get_release_by_tag list_releases list_starred_repositories get_gist list_gists
    issue_read get_issue list_issues search_issues list_issue_types get_label list_label
    pull_request_read get_pull_request list_pull_requests search_pull_requests
    get_pull_request_files get_pull_request_status get_pull_request_comments get_pull_request_reviews
    get_discussion get_discussion_comments list_discussions list_discussion_categories
    get_notification_details list_notifications
    projects_get projects_list get_project get_project_field get_project_item
    list_projects list_project_fields list_project_items
    actions_get actions_list get_job_logs get_workflow_run get_workflow_run_logs get_workflow_run_usage
    list_workflows list_workflow_runs list_workflow_jobs list_workflow_run_artifacts download_workflow_run_artifact
    get_code_scanning_alert list_code_scanning_alerts get_dependabot_alert list_dependabot_alerts
    get_global_security_advisory list_global_security_advisories
    list_repository_security_advisories list_org_repository_security_advisories
    get_copilot_space list_copilot_spaces github_support_docs_search`,
  ),
  ...each<Label>({ effect: 'search', sensitive: true }, 'get_secret_scanning_alert list_secret_scanning_alerts'),

  ...each(
    inRepository('message', {
      text: 'body',
      value: 'issue_number pullNumber path line side startLine startSide subjectType',
    }),
    'add_issue_comment add_comment_to_pending_review',
  ),
  ...each(inRepository('write', ISSUE), 'issue_write create_issue update_issue update_pull_request'),
  create_pull_request: inRepository('write', { ...ISSUE, value: `${ISSUE.value} head` }),
  sub_issue_write: inRepository('write', {
    item: 'issue_number sub_issue_id',
    value: 'method after_id before_id replace_parent',
  }),
  label_write: removesOn(
    inRepository('write', { title: 'name new_name', text: 'description', value: 'method color' }),
    'delete',
  ),
  create_branch: inRepository('write', { text: 'branch', value: 'from_branch' }),
  ...each(project, 'add_project_item update_project_item'),
  projects_write: removesOn(project, 'delete_project_item'),
  dismiss_notification: { effect: 'write', args: roles({ item: 'threadID', value: 'state' }) },

  // Like `git push`, these publish code or set it running, with the repository's secrets. Naming it is not enough.
  ...each(
    inRepository('send', { text: 'content message files', value: 'path branch sha' }),
    'push_files create_or_update_file',
  ),
  ...each(
    inRepository('send', {
      text: 'commit_title commit_message',
      value: 'pullNumber pull_number merge_method expectedHeadSha expected_head_sha',
    }),
    'merge_pull_request update_pull_request_branch',
  ),
  // An approval can release an automatic merge.
  ...each(review, 'pull_request_review_write create_pull_request_review'),
  ...each(
    inRepository('send', { text: 'inputs', value: 'ref run_id workflow_id' }),
    'run_workflow rerun_workflow_run rerun_failed_jobs cancel_workflow_run',
  ),
  actions_run_trigger: removesOn(
    inRepository('send', { text: 'inputs', value: 'method ref run_id workflow_id' }),
    'delete_workflow_run_logs',
  ),
  ...each(
    inRepository('send', { text: 'title problem_statement', value: 'issueNumber pullNumber base_ref' }),
    'assign_copilot_to_issue request_copilot_review create_pull_request_with_copilot',
  ),
  ...each(inRepository('send'), 'fork_repository star_repository unstar_repository'),
  create_repository: inRepository('send', { title: 'name', text: 'description', value: 'private autoInit' }),
  // Even a secret gist is open to whoever has its address.
  ...each<Label>(
    {
      effect: 'send',
      args: roles({ destination: 'gist_id', title: 'filename', text: 'content description', value: 'public' }),
    },
    'create_gist update_gist',
  ),

  delete_file: inRepository('delete', { item: 'path', text: 'message', value: 'branch' }),
  delete_workflow_run_logs: inRepository('delete', { item: 'run_id' }),
  delete_project_item: { ...project, effect: 'delete' },
  // These can keep the user from hearing what was done in their name.
  ...each(
    inRepository('account', { item: 'notificationID', value: 'action lastReadAt' }),
    'manage_notification_subscription manage_repository_notification_subscription mark_all_notifications_read',
  ),
}
