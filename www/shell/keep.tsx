/** "Keep on this device": what it means, and what is kept. */

import { useEffect, useState } from 'preact/hooks'
import { findKept, type Input, type KeptLibrary, type Library } from 'sidetrace'
import { bytes, count, dateAndClock, messageOf, plural } from '../lib/format.js'
import { dialog } from '../state/dialog.js'
import { forgetLibrary, KEPT_PLACE, keep, needsPassphrase } from '../state/keeping.js'
import { logs } from '../state/logs.js'
import { addLogs, fail } from '../state/opening.js'
import { recall } from '../state/remembered-folder.js'
import { useStore } from '../state/store.js'
import { Callout, Stat } from '../ui/blocks.js'
import { Confirmed } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'
import { chooseFolder } from './choosing.js'
import { download, type Outcome } from './download.js'
import { PassphraseForm, WhyPassphrase } from './passphrase.js'

export const EXPOSED = 'Other pages can read this kept library. Give it a passphrase, or export it and forget it here.'

export function Keep({ library }: { library: Library }) {
  const { kept, summaries, isLoading, isTextHidden } = useStore(logs)
  const [outcome, setOutcome] = useState<Outcome>()
  const gone = summaries.filter(({ isKeptOnly }) => isKeptOnly).length
  const [earlier] = useKeptLibrary()
  const isWithoutPassphrase = useStore(needsPassphrase)
  const isLocked = !kept && earlier?.encryption === 'locked'
  const isExposed = kept !== null && isWithoutPassphrase
  const keepLabel = `Keep ${plural(summaries.length, 'session')}`
  const close = () => dialog.set(null)
  const forget = () => forgetLibrary().then(close, (error) => setOutcome({ text: messageOf(error), isError: true }))
  return (
    <>
      {kept?.stored && <Stored stored={kept.stored} gone={gone} />}
      {kept?.error && !isExposed && <Callout severity="error">{kept.error.message}</Callout>}
      {isExposed && <Callout severity="warning">{EXPOSED}</Callout>}
      <p class="muted">
        {kept ? 'This page opens' : 'This page will open'} on these sessions, and their figures, findings and profiles
        stay after their logs are deleted. They are stored in this browser only, with titles, paths and the start of
        prompts, results, commands and errors. Transcripts are not stored.
      </p>
      {kept?.stored?.isPersistent === false && (
        <Callout severity="info">
          The browser has not promised to keep it, and may delete it when the disk runs low or the page is long unused.
          Export a copy now and then: a drop brings it back.
        </Callout>
      )}
      {!kept && earlier && earlier.sessions > 0 && (
        <Callout severity="info">
          This device already keeps {plural(earlier.sessions, 'session')}. The open ones will join them in one library.
        </Callout>
      )}
      {(isWithoutPassphrase || isLocked) && (
        <>
          {!isLocked && <WhyPassphrase />}
          <PassphraseForm
            isNew={!isLocked}
            action={kept ? 'Encrypt the library' : keepLabel}
            isDisabled={isLoading}
            onUnlocked={keep}
          />
        </>
      )}
      {kept && (
        <div class="buttons">
          <button type="button" class="primary" disabled={isLoading || isExposed} onClick={update}>
            <Icon name="refresh" /> Update
          </button>
          <button type="button" disabled={isLoading || isExposed} onClick={() => chooseFolder(addAndClose)}>
            Add a folder
          </button>
          <button
            type="button"
            title={isTextHidden ? 'Switch off “Hide text” first' : 'One report, with the text that is kept'}
            disabled={isLoading || isTextHidden}
            onClick={async () => setOutcome(await download(library, 'json', { includeText: true }))}
          >
            Export
          </button>
          <span class="spacer" />
          <ForgetButton gone={gone} onForget={forget} />
        </div>
      )}
      {!kept && !isWithoutPassphrase && !isLocked && (
        <div class="buttons">
          <button type="button" class="primary" disabled={isLoading} onClick={keep}>
            <Icon name="kept" /> {keepLabel}
          </button>
        </div>
      )}
      <span role="status" class={outcome?.isError ? 'error' : 'muted'}>
        {kept?.isSaving ? 'Saving…' : outcome?.text}
      </span>
    </>
  )
}

/** What this device kept when the component appeared. */
export function useKeptLibrary() {
  const [kept, setKept] = useState<KeptLibrary | null>(null)
  useEffect(() => {
    // Where storage is switched off, nothing is kept.
    findKept(KEPT_PLACE).then(setKept, () => setKept(null))
  }, [])
  return [kept, setKept] as const
}

export function ForgetButton({ gone = 0, onForget }: { gone?: number; onForget: () => void }) {
  const loss =
    gone > 0 ? `This is the only record of ${plural(gone, 'session')}.` : 'Sessions whose logs are gone will be lost.'
  return (
    <Confirmed label="Forget" question={`Delete the kept library? ${loss}`} answer="Delete it" onConfirm={onForget} />
  )
}

/** Reads the folders that were picked before. Where none was, as after a drop, it asks for one. */
export async function update(): Promise<void> {
  dialog.set(null)
  const folders = (await recall('kept').catch(() => undefined)) ?? []
  if (folders.length === 0) return chooseFolder(addAndClose)
  try {
    for (const folder of folders) {
      if ((await folder.requestPermission({ mode: 'read' })) !== 'granted') {
        return fail(`The browser was not allowed to read ${folder.name} again. Drop it on the page instead.`)
      }
    }
    addAndClose(folders)
  } catch (error) {
    fail(`${messageOf(error)} Drop the folder on the page instead.`)
  }
}

function addAndClose(input: Input): void {
  dialog.set(null)
  void addLogs(input)
}

function Stored({ stored, gone }: { stored: KeptLibrary; gone: number }) {
  return (
    <dl class="stats">
      <Stat label="Sessions">{count(stored.sessions)}</Stat>
      <Stat label="Logs gone" hint="Sessions that are only here">
        {count(gone)}
      </Stat>
      <Stat label="Size">{bytes(stored.bytes)}</Stat>
      <Stat label="Last saved">{dateAndClock(stored.updatedAt)}</Stat>
    </dl>
  )
}
