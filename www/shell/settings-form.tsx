import type { TargetedSubmitEvent } from 'preact'
import { useState } from 'preact/hooks'
import { open, type Settings } from 'sidetrace'
import { count, messageOf, plural } from '../lib/format.js'
import { dialog } from '../state/dialog.js'
import { logs } from '../state/logs.js'
import { preferences, setPreferences, THEMES } from '../state/preferences.js'
import { useStore } from '../state/store.js'
import { Callout, Section } from '../ui/blocks.js'
import { Choice, Confirmed } from '../ui/controls.js'
import { type Fields, fieldsOf, RATE_KEYS, RATES, TIERS, withEdits } from './settings-fields.js'

export function SettingsForm() {
  const { theme, settings } = useStore(preferences)
  const { summaries, report } = useStore(logs)
  // Only what was typed here is saved, so that another tab's changes to the rest stay.
  const [edits, setEdits] = useState<Fields>(new Map())
  const [error, setError] = useState<string | null>(null)
  const stored = fieldsOf(settings)
  const { models, unlisted } = modelsToList(settings)
  const saved = summaries.filter(({ isSaved }) => isSaved).length
  const isAllSaved = saved > 0 && saved === summaries.length

  const save = async (read: () => Settings) => {
    try {
      const next = read()
      // The engine is the judge of what makes sense.
      const judge = await open([], { settings: next })
      judge.close()
      setPreferences({ settings: next })
      dialog.set(null)
    } catch (cause) {
      setError(`Not saved. ${messageOf(cause)}`)
    }
  }
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault()
    void save(() => withEdits(settings, edits))
  }
  const field = (name: string, label: string, placeholder?: string) => (
    <label key={name}>
      {label}
      <input
        inputMode={name.startsWith('window') ? 'text' : 'decimal'}
        autocomplete="off"
        placeholder={placeholder}
        value={edits.get(name) ?? stored.get(name) ?? ''}
        onInput={({ currentTarget: { value } }) => setEdits((now) => new Map(now).set(name, value))}
      />
    </label>
  )

  return (
    <form onSubmit={submit}>
      <Section
        title="Theme"
        aside={<Choice label="Theme" options={THEMES} value={theme} onChange={(theme) => setPreferences({ theme })} />}
      />
      {saved > 0 && (
        <Callout severity="info">
          {isAllSaved ? 'These figures were' : `The figures of ${count(saved)} of these sessions were`} saved without
          the requests behind them, so prices and windows cannot change them. To set those, open the logs themselves.
        </Callout>
      )}
      {!isAllSaved && (
        <>
          <Section title="Context">
            <p class="muted">
              Most logs do not state the window, so it is assumed unless you set one, such as 200k or 1M.
            </p>
            <div class="fields">
              {field('window', 'Window, tokens', 'automatic')}
              {Object.entries(TIERS).map(([tier, start]) => field(tier, `${tier}, %`, `${start}`))}
            </div>
          </Section>
          <Section title="Models">
            <p class="muted">
              Dollars per million tokens, in place of the built-in prices{report && ` of ${report.pricesDate}`}. Cache
              prices that are left empty follow from the input price.
              {models.length + unlisted === 0 && ' Open some logs to list their models.'}
              {unlisted > 0 && ` While text is hidden, this leaves out ${plural(unlisted, 'model')}.`}
            </p>
            {models.map((model) => (
              <fieldset key={model} class="fields">
                <legend class="mono">
                  {model} {report?.cost.unpricedModels.includes(model) && <span class="tag warning">unpriced</span>}
                </legend>
                {RATE_KEYS.map((key) => field(`${key} ${model}`, RATES[key]))}
                {field(`window ${model}`, 'Window')}
              </fieldset>
            ))}
          </Section>
        </>
      )}
      <div class="dialog-foot">
        {error && <Callout severity="error">{error}</Callout>}
        <button type="button" class="link" onClick={() => dialog.set('keys')}>
          Keyboard shortcuts
        </button>
        <span class="spacer" />
        {!isAllSaved && (
          <>
            <Confirmed
              label="Reset"
              question="Delete every price, window and tier that you set?"
              answer="Delete them"
              onConfirm={() => save(() => ({}))}
            />
            <button type="submit" class="primary">
              Save
            </button>
          </>
        )}
      </div>
    </form>
  )
}

/** Those in the logs and those with a setting. While text is hidden, only those that the other screens name too. */
function modelsToList({ prices, windows }: Settings): { models: string[]; unlisted: number } {
  const { source, summaries, isTextHidden } = logs.get()
  const used = source?.summaries.flatMap(({ models, isSaved }) => (isSaved ? [] : models)) ?? []
  const all = [...new Set([...used, ...Object.keys({ ...prices, ...windows })])].sort()
  const shown = new Set(summaries.flatMap(({ models }) => models))
  const models = isTextHidden ? all.filter((model) => shown.has(model)) : all
  return { models, unlisted: all.length - models.length }
}
