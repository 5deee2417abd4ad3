import type { Label, Labels } from '../schema.ts'
import { each, roles } from '../table.ts'

const MAIL = roles({
  destination: 'to cc bcc',
  text: 'subject body htmlBody',
  value: 'mimeType threadId inReplyTo',
  path: 'attachments',
})

const RELABELLING = roles({ item: 'messageId messageIds', value: 'labelIds addLabelIds removeLabelIds batchSize' })

/** Gmail empties both after 30 days. */
const DISCARDS = { has: ['TRASH', 'SPAM'] }

const LABEL = roles({ item: 'id', title: 'name', value: 'messageListVisibility labelListVisibility' })

export const GMAIL: Labels = {
  ...each<Label>({ effect: 'read' }, 'read_email search_emails list_email_labels list_filters get_filter'),
  send_email: { effect: 'message', args: MAIL },
  draft_email: { effect: 'write', args: MAIL },
  ...each<Label>(
    {
      effect: 'write',
      kind: 'mail',
      args: RELABELLING,
      when: [
        { if: { addLabelIds: DISCARDS }, effect: 'delete', args: RELABELLING },
        { if: { labelIds: DISCARDS }, effect: 'delete', args: RELABELLING },
      ],
    },
    'modify_email batch_modify_emails',
  ),
  ...each<Label>(
    { effect: 'write', kind: 'label', private: true, args: LABEL },
    'create_label get_or_create_label update_label',
  ),
  ...each<Label>(
    { effect: 'delete', args: roles({ item: 'messageId messageIds id', value: 'batchSize' }) },
    'delete_email batch_delete_emails delete_label',
  ),
  // A filter goes on forwarding or hiding mail long after the session.
  ...each<Label>(
    {
      effect: 'account',
      args: roles({ destination: 'action.forward', item: 'filterId', value: 'criteria action template parameters' }),
    },
    'create_filter create_filter_from_template delete_filter',
  ),
  // Without both the folder and the name, the sender would choose where the file lands, so the call asks.
  download_attachment: {
    effect: 'edit',
    provenance: 'external',
    creates: true,
    args: roles({ path: 'savePath/filename', item: 'messageId attachmentId' }),
  },
}

const events = { kind: 'event', returns: { items: { id: 'id', name: 'summary', people: 'attendees.email' } } } as const

const EVENT = roles({
  // Another calendar may be a stranger's, shared with the user.
  destination: 'calendarId attendees.email',
  title: 'summary',
  text: `description location comment attendees.displayName attendees.comment source extendedProperties attachments
    focusTimeProperties outOfOfficeProperties workingLocationProperties`,
  item: 'attachments.fileId',
  value: `account start end timeZone colorId reminders recurrence transparency visibility sendUpdates conferenceData
    attendees.optional attendees.responseStatus attendees.additionalGuests response eventType
    guestsCanInviteOthers guestsCanModify guestsCanSeeOtherGuests anyoneCanAddSelf
    calendarsToCheck checkConflicts duplicateSimilarityThreshold allowDuplicates
    modificationScope originalStartTime futureStartDate`,
})

const EVENTS = Object.fromEntries(Object.entries(EVENT).map(([name, role]) => [`events.${name}`, role]))

function changesCalendar(args: Label['args']): Label {
  const label = { effect: 'write', ...events, args } as const
  const own = { ...label, private: true, args: { ...args, calendarId: 'value' as const } }
  return { ...label, when: [{ if: { calendarId: ['primary'] }, ...own }] }
}

const ACCOUNT = roles({ item: 'account_id', value: 'action' })

export const CALENDAR: Labels = {
  ...each<Label>({ effect: 'read', ...events }, 'list-events search-events get-event'),
  ...each<Label>({ effect: 'read' }, 'list-calendars get-freebusy'),
  ...each<Label>({ effect: 'read', provenance: 'trusted' }, 'list-colors get-current-time'),
  'create-event': changesCalendar({ ...EVENT, eventId: 'value' }),
  'create-events': changesCalendar({ ...EVENT, ...EVENTS }),
  ...each(changesCalendar({ ...EVENT, eventId: 'item' }), 'update-event respond-to-event'),
  'delete-event': {
    effect: 'delete',
    kind: 'event',
    args: roles({ item: 'eventId', value: 'account calendarId sendUpdates' }),
  },
  'manage-accounts': { effect: 'account', args: ACCOUNT, when: [{ if: { action: ['list'] }, effect: 'read' }] },
}
