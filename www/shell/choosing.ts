/** The browser's dialogs for a folder and for files. */

import type { Input } from 'sidetrace'
import { messageOf } from '../lib/format.js'
import { fail } from '../state/opening.js'
import type { PickedFolder } from '../state/remembered-folder.js'

declare global {
  interface Window {
    /** Chromium only. */
    showDirectoryPicker?: (options: { id: string }) => Promise<PickedFolder>
  }
}

/** Uses the picker where there is one, since its folder can be followed and remembered. */
export async function chooseFolder(use: (input: Input) => unknown): Promise<void> {
  if (!window.showDirectoryPicker) return choosePlainFolder(use)
  try {
    await use(await window.showDirectoryPicker({ id: 'logs' }))
  } catch (error) {
    if (!(error instanceof DOMException && error.name === 'AbortError')) fail(messageOf(error))
  }
}

function choosePlainFolder(use: (input: Input) => unknown): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', webkitdirectory: true })
  input.addEventListener('change', () => input.files?.length && use([...input.files]))
  input.click()
}
