/** The passphrase of a library that is kept where other pages could read it. */

import type { TargetedSubmitEvent } from 'preact'
import { useState } from 'preact/hooks'
import { messageOf } from '../lib/format.js'
import { unlock } from '../state/keeping.js'
import { Callout } from '../ui/blocks.js'

interface Props {
  /** It is being chosen, so it is typed twice: a slip would lock its owner out. */
  isNew: boolean
  action: string
  isDisabled?: boolean
  onUnlocked: () => unknown
}

export function PassphraseForm({ isNew, action, isDisabled, onUnlocked }: Props) {
  const [isBusy, setBusy] = useState(false)
  const [error, setError] = useState<string | null>(null)

  const submit = async (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault()
    const typed = new FormData(event.currentTarget)
    if (isNew && typed.get('again') !== typed.get('passphrase')) return setError('The two passphrases differ.')
    setError(null)
    setBusy(true)
    try {
      await unlock(String(typed.get('passphrase')))
      await onUnlocked()
    } catch (cause) {
      setError(messageOf(cause))
    }
    setBusy(false)
  }

  return (
    <form class="passphrase" onSubmit={submit}>
      <label>
        Passphrase
        <input
          name="passphrase"
          type="password"
          autocomplete={isNew ? 'new-password' : 'current-password'}
          ref={focusOnce}
          required
        />
      </label>
      {isNew && (
        <label>
          The same again
          <input name="again" type="password" autocomplete="new-password" required />
        </label>
      )}
      <button type="submit" class="primary" disabled={isBusy || isDisabled}>
        {action}
      </button>
      {error && <Callout severity="error">{error}</Callout>}
    </form>
  )
}

/** Why there is a passphrase, and how to do without. */
export function WhyPassphrase() {
  const others = location.protocol === 'file:' ? 'Any other page opened from disk' : `Other pages on ${location.host}`
  return (
    <p class="muted">
      {others} can read what this page stores, so a library needs a passphrase here. You type it at each visit, and it
      cannot be reset. To keep a library without one, run <code>sidetrace serve</code> and use the address that it
      prints.
    </p>
  )
}

function focusOnce(input: HTMLInputElement | null): void {
  input?.focus()
}
