import { useState } from 'preact/hooks'
import { programs, type Session } from 'sidetrace'
import { notice } from '../state/logs.js'
import { Icon } from '../ui/icon.js'

const COPIED_MS = 1500

/** The session's id and the command that resumes it, each to be copied. */
export function Identity({ session: { id, format, project } }: { session: Session }) {
  // An id can come from a file's name, and must not reach a shell as anything but one word.
  const isPlain = /^\w[\w.-]*$/.test(id)
  const command = programs.find((program) => program.id === format)?.resumeCommand?.replace('{id}', () => id)
  return (
    <span class="identity">
      <Copy text={id} hint="Copy the session’s id" class="mono">
        {id}
      </Copy>
      {command && isPlain && project && (
        <Copy text={command} hint={`Copy “${command}”, to run in ${project}`}>
          Resume
        </Copy>
      )}
    </span>
  )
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
