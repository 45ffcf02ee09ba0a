/** "Keep on this device". The package stores the library; the page adds the folders that one click updates it from. */

import { forgetKept, type Input, type Library, unlockKept } from 'sidetrace'
import { messageOf, plural } from '../lib/format.js'
import { dialog } from './dialog.js'
import { logs, notice, refresh, show } from './logs.js'
import { hasOwnOrigin } from './page.js'
import { forget, isPickedFolder, type PickedFolder, recall, remember } from './remembered-folder.js'
import { Store } from './store.js'

export const KEPT_PLACE = 'library'

/** The start screen's tick: keep the next logs that are opened. */
export const shouldKeep = new Store(false)

/** Other pages could read what is stored, and no passphrase has been given in this visit. */
export const needsPassphrase = new Store(!hasOwnOrigin)

/** A dropped folder cannot be stored, so only picked ones are here. */
const pickedFolders = new WeakMap<Library, PickedFolder[]>()

export async function unlock(passphrase: string): Promise<void> {
  await unlockKept(KEPT_PLACE, passphrase)
  needsPassphrase.set(false)
}

export async function keep(): Promise<void> {
  const { source } = logs.get()
  if (!source) return
  shouldKeep.set(false)
  if (needsPassphrase.get()) return dialog.set('keep')
  try {
    const open = source.summaries.length
    await source.keep(KEPT_PLACE)
    const earlier = source.summaries.length - open
    if (earlier > 0) notice.set(`Kept, together with ${plural(earlier, 'session')} that this device had already.`)
    await rememberPicked(source)
  } catch (error) {
    // A failure that the library knows of is shown for as long as it lasts.
    if (logs.get().source === source && !source.kept?.error) notice.set(`Not kept: ${messageOf(error)}`)
  }
  refresh()
}

/** Deletes what is kept. Logs that were opened in this visit stay in view. */
export async function forgetLibrary(): Promise<void> {
  await forgetKept(KEPT_PLACE)
  needsPassphrase.set(!hasOwnOrigin)
  await forget('kept')
  if (logs.get().origin === 'kept') show(null)
  else refresh()
}

/** Call it when `input` has been read into `library`. */
export async function notePicked(library: Library, input: Input): Promise<void> {
  pickedFolders.set(library, [...(pickedFolders.get(library) ?? []), ...[input].flat().filter(isPickedFolder)])
  // Without the handle, the next update asks for the folder again. Nothing else is lost.
  if (library.kept) await rememberPicked(library).catch(() => {})
}

async function rememberPicked(library: Library): Promise<void> {
  for (const folder of pickedFolders.get(library) ?? []) {
    const known = (await recall('kept')) ?? []
    const matches = await Promise.all(known.map((other) => other.isSameEntry(folder)))
    if (!matches.includes(true)) await remember('kept', [...known, folder])
  }
}
