import type { SessionSummary } from 'sidetrace'
import { dialog } from '../state/dialog.js'
import { logs } from '../state/logs.js'
import { useStore } from '../state/store.js'
import { Dialog } from '../ui/controls.js'
import { useShortcut } from '../ui/hooks.js'
import { Diagnostics } from './diagnostics.js'
import { Keep } from './keep.js'
import { SettingsForm } from './settings-form.js'
import { Share } from './share.js'
import { OtherLogs } from './start-screen.js'

const TITLES = {
  settings: 'Settings',
  share: 'Share and export',
  diagnostics: 'What was read',
  keys: 'Keyboard',
  keep: 'Keep on this device',
  open: 'Open other logs',
}

const KEYS = [
  ['↑ ↓ Home End', 'Move through a table'],
  ['← →', 'Fold or unfold a row, or change tab'],
  ['Enter', 'Open the row'],
  ['Space', 'Tick a session to compare it'],
  ['p', 'Open the profile of a row of Spend'],
  ['+', 'Try less of a source of the profile'],
  ['+ −', 'Zoom the timeline (or Ctrl and the wheel)'],
  ['[ ]', 'Pan the timeline (or drag it)'],
  ['z', 'Zoom to the agent'],
  ['0', 'Show the whole timeline'],
  ['/', 'Search'],
  ['Esc', 'Close the agent'],
  ['?', 'Show this list'],
]

export function Dialogs({ session }: { session: SessionSummary | undefined }) {
  const name = useStore(dialog)
  const { source } = useStore(logs)
  const close = () => dialog.set(null)
  useShortcut('?', () => dialog.set('keys'))
  if (!name) return null
  return (
    <Dialog key={name} title={TITLES[name]} onClose={close}>
      {name === 'settings' && <SettingsForm />}
      {name === 'share' && source && <Share library={source} sessionId={session?.id} />}
      {name === 'keep' && source && <Keep library={source} />}
      {name === 'open' && <OtherLogs />}
      {name === 'diagnostics' && <Diagnostics sessionId={session?.id} />}
      {name === 'keys' && (
        <dl class="pairs">
          {KEYS.map(([keys = '', meaning]) => (
            <div key={keys}>
              <dt>
                {keys.split(' ').map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      )}
    </Dialog>
  )
}
