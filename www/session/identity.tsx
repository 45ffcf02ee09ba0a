import { useState } from 'preact/hooks'
import { programs, type Session } from 'sidetrace'
import { logs, notice } from '../state/logs.js'
import { useStore } from '../state/store.js'
import { Icon } from '../ui/icon.js'

const COPIED_MS = 1500

/** The session's id and the command that resumes it, each to be copied. */
export function Identity({ session }: { session: Session }) {
  const { summaries } = useStore(logs)
  // A saved report may have been made on any machine. A kept session's log is there unless it is known to be gone.
  const summary = summaries.find(({ id }) => id === session.id)
  const hasLog = summary?.hasTranscripts || summary?.isNotOpened
  const command = hasLog && resumeCommand(session)
  return (
    <span class="identity">
      <Copy text={session.id} hint="Copy the session’s id" class="mono">
        {session.id}
      </Copy>
      {command && (
        <Copy text={command} hint={`Copy “${command}”`}>
          Resume
        </Copy>
      )}
    </span>
  )
}

/** The id and the folder come from a log, so there is no command unless each reaches a shell as one word. */
function resumeCommand({ id, format, project, agents }: Session): string | null {
  const { resumeCommand, archive } = programs.find((program) => program.id === format) ?? {}
  const enter = project && commandToEnter(project)
  if (!resumeCommand || !enter || !/^\w[\w.-]*$/.test(id)) return null
  const isArchived = archive && agents[0]?.files.some((path) => path.split('/').at(-2) === archive.folder)
  const steps = isArchived ? [archive.restoreCommand, resumeCommand] : [resumeCommand]
  return [enter, ...steps.map((step) => step.replace('{id}', id))].join(' && ')
}

function commandToEnter(folder: string): string | null {
  // `pushd` also changes the drive, in cmd and in PowerShell. Those two expand these signs even between quotes.
  if (/^([a-z]:|\\\\)[^\p{Cc}"“”„%!$`]*$/iu.test(folder)) return `pushd "${folder}"`
  if (/^\/[\w./-]*$/.test(folder)) return `cd ${folder}`
  // fish reads a backslash between single quotes as an escape.
  return /^\/[^\p{Cc}\\]*$/u.test(folder) ? `cd '${folder.replaceAll("'", "'\\''")}'` : null
}

function Copy(props: { text: string; hint: string; class?: string; children: string }) {
  const [isCopied, setCopied] = useState(false)
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(props.text)
      setCopied(true)
      setTimeout(() => setCopied(false), COPIED_MS)
    } catch {
      notice.set(`The browser does not let this page copy. Copy it from here: ${props.text}`)
    }
  }
  return (
    <button type="button" class="copy" title={props.hint} onClick={copy}>
      <span class={`clip ${props.class ?? ''}`}>{props.children}</span>
      {isCopied ? <Icon name="check" tone="completed" label="copied" /> : <Icon name="copy" />}
    </button>
  )
}
