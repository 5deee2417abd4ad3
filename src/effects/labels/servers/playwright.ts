import type { Label, Labels } from '../schema.ts'
import { each, roles } from '../table.ts'

/** Given a `filename`, a tool that looks saves what it saw there. */
const saves = { effect: 'edit', provenance: 'external', creates: true, args: roles({ path: 'filename' }) } as const
const looks: Label = { effect: 'read', when: [{ if: { filename: true }, ...saves }] }

const INPUT = roles({
  text: 'text promptText function fields values key data element startElement endElement',
  value: `target startTarget endTarget submit slowly doubleClick button modifiers accept format
    x y startX startY endX endY deltaX deltaY clickCount delay
    width height colorScheme reducedMotion forcedColors contrast media`,
  path: 'paths',
})

/** A page's scripts see every key, click, position and size, and the call does not say which site that is. */
const acts: Label = { effect: 'send', args: INPUT }

/** `browser_run_code_unsafe` stays unlabelled: its code runs in the server's process, and can do anything. */
export const PLAYWRIGHT: Labels = {
  browser_navigate: { effect: 'fetch', args: roles({ destination: 'url' }) },
  browser_tabs: {
    effect: 'read',
    when: [
      {
        if: { url: true },
        effect: 'fetch',
        args: roles({ destination: 'url', value: 'action index isolatedContext' }),
      },
    ],
  },
  ...each<Label>({ effect: 'read' }, 'browser_navigate_back browser_wait_for browser_close'),
  ...each(
    looks,
    `browser_snapshot browser_find browser_take_screenshot browser_pdf_save
    browser_console_messages browser_network_requests`,
  ),
  // A request's headers hold cookies.
  browser_network_request: {
    effect: 'read',
    sensitive: true,
    when: [{ if: { filename: true }, ...saves, sensitive: true }],
  },
  ...each(
    acts,
    `browser_click browser_type browser_fill_form browser_select_option browser_press_key browser_hover
    browser_drag browser_drop browser_file_upload browser_handle_dialog browser_resize browser_emulate_media
    browser_mouse_move_xy browser_mouse_click_xy browser_mouse_drag_xy browser_mouse_down browser_mouse_up
    browser_mouse_wheel`,
  ),
  browser_evaluate: {
    ...acts,
    when: [{ if: { filename: true }, effect: 'send', runs: ': > {filename}', args: { ...INPUT, filename: 'value' } }],
  },
}
