import type { TargetedEvent } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { messageOf } from '../lib/format.js'
import { logs, openDemo, openLogs } from '../state/logs.js'
import { forgetFolder, type PickedFolder, recallFolder, rememberFolder } from '../state/remembered-folder.js'
import { useStore } from '../state/store.js'
import { Callout } from '../ui/blocks.js'
import { Choice } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'

declare global {
  interface Window {
    /** Chromium only. */
    showDirectoryPicker?: (options: { id: string }) => Promise<PickedFolder>
  }
}

const SYSTEMS = {
  macOS: ['~/.claude/projects', 'In Finder or the dialog, press Cmd+Shift+G and paste the path.'],
  Linux: ['~/.claude/projects', 'In the file manager or the dialog, press Ctrl+L and paste the path.'],
  Windows: ['%USERPROFILE%\\.claude\\projects', 'Paste the path into the address bar of Explorer or the dialog.'],
} as const
type System = keyof typeof SYSTEMS

export function StartScreen() {
  const { error } = useStore(logs)
  return (
    <div class="scroller">
      <div class="start">
        <h1>See what your agents did</h1>
        <p class="lead">
          Every subagent of a Claude Code or MassGen run: which skills it used, how full its context got, what it cost
          and what went wrong.
        </p>
        {error && <Callout severity="error">{error}</Callout>}
        <DropZone />
        <Whereabouts />
      </div>
    </div>
  )
}

function DropZone() {
  const folderInput = useRef<HTMLInputElement>(null)
  const fileInput = useRef<HTMLInputElement>(null)
  const [shouldRemember, setShouldRemember] = useState(false)
  const canPick = window.showDirectoryPicker !== undefined

  const pick = async () => {
    if (!window.showDirectoryPicker) return folderInput.current?.click()
    try {
      const folder = await window.showDirectoryPicker({ id: 'logs' })
      if (shouldRemember) await rememberFolder(folder)
      openLogs(folder)
    } catch (error) {
      if (!(error instanceof DOMException && error.name === 'AbortError')) fail(error)
    }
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
        <button type="button" class="primary" onClick={pick}>
          Choose a folder
        </button>
        <button type="button" onClick={openDemo}>
          Try a demo
        </button>
      </div>
      {canPick && (
        <>
          <RememberedFolder />
          <label class="check muted">
            <input type="checkbox" checked={shouldRemember} onChange={() => setShouldRemember(!shouldRemember)} />
            Remember the folder I choose
          </label>
        </>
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

function RememberedFolder() {
  const [folder, setFolder] = useState<PickedFolder>()
  useEffect(() => {
    // Where storage is switched off there is nothing to offer.
    recallFolder().then(setFolder, () => setFolder(undefined))
  }, [])
  if (!folder) return null
  const reopen = async () => {
    if ((await folder.requestPermission({ mode: 'read' })) === 'granted') openLogs(folder)
    else fail(`The browser was not allowed to read ${folder.name} again.`)
  }
  return (
    <div class="buttons">
      <button type="button" onClick={() => reopen().catch(fail)}>
        <Icon name="folder" /> Reopen {folder.name}
      </button>
      <button type="button" class="quiet" onClick={() => forgetFolder().then(() => setFolder(undefined), fail)}>
        Forget it
      </button>
    </div>
  )
}

function Whereabouts() {
  const [system, setSystem] = useState(guessSystem)
  const [path, hint] = SYSTEMS[system]
  return (
    <section class="whereabouts" aria-label="Where the logs are">
      <div class="section-head">
        <h2>Where the logs are</h2>
        <Choice label="System" options={Object.keys(SYSTEMS) as System[]} value={system} onChange={setSystem} />
      </div>
      <dl class="pairs">
        <div>
          <dt>Claude Code</dt>
          <dd>
            <code>{path}</code>, or one project inside it
          </dd>
        </div>
        <div>
          <dt>MassGen</dt>
          <dd>
            <code>.massgen</code> in the folder where it ran
          </dd>
        </div>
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

function fail(error: unknown): void {
  logs.patch({ error: messageOf(error) })
}
