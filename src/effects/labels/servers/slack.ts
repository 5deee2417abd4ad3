import type { Label, Labels } from '../schema.ts'
import { each, roles } from '../table.ts'

export const SLACK: Labels = {
  slack_list_channels: { effect: 'read', returns: { channels: { id: 'id', name: 'name' }, directory: 'id' } },
  // Members choose their own names, so the list is no address book.
  slack_get_users: { effect: 'read', returns: { directory: 'id' } },
  slack_get_user_profile: { effect: 'read' },
  ...each<Label>(
    { effect: 'read', returns: { posts: { author: 'user', text: 'text' } } },
    'slack_get_channel_history slack_get_thread_replies',
  ),
  ...each<Label>(
    {
      effect: 'message',
      chat: true,
      args: roles({ destination: 'channel_id', text: 'text reaction', value: 'thread_ts timestamp' }),
    },
    'slack_post_message slack_reply_to_thread slack_add_reaction',
  ),
}
