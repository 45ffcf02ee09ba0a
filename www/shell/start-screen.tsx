import type { TargetedEvent } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { type Input, programs } from 'sidetrace'
import { bytes, messageOf, plural } from '../lib/format.js'
import { forgetLibrary, shouldKeep } from '../state/keeping.js'
import { logs } from '../state/logs.js'
import { closeLogs, fail, failure, openDemo, openKept, openLogs, openServed } from '../state/opening.js'
import { hasOwnOrigin, servedLogs } from '../state/page.js'
import { forget, isPickedFolder, type PickedFolder, recall, remember } from '../state/remembered-folder.js'
import { useStore } from '../state/store.js'
import { Callout } from '../ui/blocks.js'
import { Choice } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'
import { chooseFolder } from './choosing.js'
import { ForgetButton, useKeptLibrary } from './keep.js'
import { Failure } from './notices.js'
import { PassphraseForm } from './passphrase.js'

const SYSTEMS = {
  macOS: { home: '~', slash: '/', hint: 'In Finder or the dialog, press Cmd+Shift+G and paste the path.' },
  Linux: { home: '~', slash: '/', hint: 'In the file manager or the dialog, press Ctrl+L and paste the path.' },
  Windows: {
    home: '%USERPROFILE%',
    slash: '\\',
    hint: 'Paste the path into the address bar of Explorer or the dialog.',
  },
}
/** A program without a folder of its own, whose output is saved by hand, has no place to name. */
const PROGRAMS = programs.filter(({ folder }) => folder)
type System = keyof typeof SYSTEMS

export function StartScreen() {
  const failed = useStore(failure)
  const names = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(PROGRAMS.map(({ name }) => name))
  return (
    <div class="scroller">
      <div class="start">
        <h1>See what your agents did</h1>
        <p class="lead">
          Every agent of a {names} run: which skills it used, what filled its context, what the money and the time went
          on, and what to change.
        </p>
        {failed && (
          <Callout severity="error">
            <Failure />
          </Callout>
        )}
        <DropZone />
        <Whereabouts />
      </div>
    </div>
  )
}

/** The same choices while logs are open. Those stay until others have been read. */
export function OtherLogs() {
  return (
    <>
      <DropZone />
      <div class="buttons">
        <span class="muted rest">The open logs stay until others have been read.</span>
        <button type="button" onClick={closeLogs}>
          Close the open logs
        </button>
      </div>
    </>
  )
}

function DropZone() {
  const folderInput = useRef<HTMLInputElement>(null)
  const fileInput = useRef<HTMLInputElement>(null)
  const [shouldRemember, setShouldRemember] = useState(false)
  const canPick = window.showDirectoryPicker !== undefined
  const isKeeping = useStore(shouldKeep)

  const openPicked = async (input: Input) => {
    if (shouldRemember && isPickedFolder(input)) await remember('last', input)
    openLogs(input)
  }
  const openChosen = ({ currentTarget: input }: TargetedEvent<HTMLInputElement>) => {
    if (input.files?.length) openLogs([...input.files])
    input.value = ''
  }

  return (
    <div class="drop-zone">
      <Icon name="folder" />
      <strong>Drop a folder of logs anywhere on this page</strong>
      <div class="buttons">
        <button type="button" class="primary" onClick={() => chooseFolder(openPicked)}>
          Choose a folder
        </button>
        <button type="button" onClick={openDemo}>
          Try a demo
        </button>
      </div>
      {servedLogs ? (
        <button type="button" onClick={openServed}>
          Open the served logs
        </button>
      ) : (
        <KeptOffer />
      )}
      {canPick && <RememberedFolder />}
      <div class="checks muted">
        {!servedLogs && (
          <label class="check" title="Open at once next time, and keep sessions after their logs are deleted">
            <input type="checkbox" checked={isKeeping} onChange={() => shouldKeep.set(!isKeeping)} />
            Keep on this device
          </label>
        )}
        {canPick && hasOwnOrigin && (
          <label class="check">
            <input type="checkbox" checked={shouldRemember} onChange={() => setShouldRemember(!shouldRemember)} />
            Remember the folder I choose
          </label>
        )}
      </div>
      {isKeeping && (
        <p class="muted small">
          Figures, titles, paths and the start of prompts and results are then stored in this browser, until you forget
          them. {!hasOwnOrigin && 'You will be asked for a passphrase to encrypt them with.'}
        </p>
      )}
      <p class="muted">
        Or{' '}
        <button type="button" class="link" onClick={() => fileInput.current?.click()}>
          open a log, a zip or a saved report
        </button>
        .{' '}
        {canPick && (
          <>
            Folder refused?{' '}
            <button type="button" class="link" onClick={() => folderInput.current?.click()}>
              Use the plain dialog
            </button>
            .
          </>
        )}
      </p>
      <input
        ref={folderInput}
        id="folder-input"
        type="file"
        hidden
        onChange={openChosen}
        {...{ webkitdirectory: true }}
      />
      <input ref={fileInput} id="file-input" type="file" hidden multiple onChange={openChosen} />
    </div>
  )
}

function KeptOffer() {
  const [kept, setKept] = useKeptLibrary()
  if (!kept) return null
  const label = `Open the ${plural(kept.sessions, 'kept session')}`
  return (
    <div class="buttons kept-offer">
      {kept.encryption === 'locked' ? (
        <PassphraseForm isNew={false} action={label} onUnlocked={openKept} />
      ) : (
        <button type="button" onClick={openKept}>
          <Icon name="kept" /> {label}
          <span class="faint">{bytes(kept.bytes)}</span>
        </button>
      )}
      <ForgetButton onForget={() => forgetLibrary().then(() => setKept(null), failWith)} />
    </div>
  )
}

function RememberedFolder() {
  const [folder, setFolder] = useState<PickedFolder>()
  const { isTextHidden } = useStore(logs)
  useEffect(() => {
    // Where storage is switched off there is nothing to offer.
    recall('last').then(setFolder, () => setFolder(undefined))
  }, [])
  if (!folder) return null
  const reopen = async () => {
    if ((await folder.requestPermission({ mode: 'read' })) === 'granted') openLogs(folder)
    else fail(`The browser was not allowed to read ${folder.name} again.`)
  }
  return (
    <div class="buttons">
      <button type="button" onClick={() => reopen().catch(failWith)}>
        <Icon name="folder" /> Reopen {isTextHidden ? 'the last folder' : folder.name}
      </button>
      <button type="button" class="quiet" onClick={() => forget('last').then(() => setFolder(undefined), failWith)}>
        Forget it
      </button>
    </div>
  )
}

function Whereabouts() {
  const [system, setSystem] = useState(guessSystem)
  const { home, slash, hint } = SYSTEMS[system]
  return (
    <section class="whereabouts" aria-label="Where the logs are">
      <div class="section-head">
        <h2>Where the logs are</h2>
        <Choice label="System" options={Object.keys(SYSTEMS) as System[]} value={system} onChange={setSystem} />
      </div>
      <dl class="pairs">
        {PROGRAMS.map((program) => (
          <div key={program.id}>
            <dt>{program.name}</dt>
            {program.home ? (
              <dd>
                <code>{[home, program.folder].join(slash)}</code>{' '}
                <span class="faint">or a folder in it, unless {program.home.variable} moves it</span>
              </dd>
            ) : (
              <dd>
                <code>{program.folder}</code> in the folder where it ran
              </dd>
            )}
          </div>
        ))}
        <div>
          <dt>Hidden folders</dt>
          <dd>{hint}</dd>
        </div>
      </dl>
      <p class="promise muted">
        <Icon name="lock" />
        The logs are read in this tab and sent nowhere, even where your browser’s dialog says “upload”.
      </p>
    </section>
  )
}

function guessSystem(): System {
  if (navigator.userAgent.includes('Windows')) return 'Windows'
  return navigator.userAgent.includes('Mac') ? 'macOS' : 'Linux'
}

function failWith(error: unknown): void {
  fail(messageOf(error))
}
