import type { TargetedSubmitEvent } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { type Library, open, type Price, type Settings } from 'sidetrace'
import { messageOf, plural } from '../lib/format.js'
import { dialog } from '../state/dialog.js'
import { logs } from '../state/logs.js'
import { preferences, setPreferences, THEMES } from '../state/preferences.js'
import { useStore } from '../state/store.js'
import { Callout, Section } from '../ui/blocks.js'
import { Choice, Confirmed } from '../ui/controls.js'
import { type Fields, fieldsOf, RATE_KEYS, RATES, TIERS, withEdits } from './settings-fields.js'

export function SettingsForm() {
  const { theme, settings } = useStore(preferences)
  const { report } = useStore(logs)
  // Only what was typed here is saved, so that another tab's changes to the rest stay.
  const [edits, setEdits] = useState<Fields>(new Map())
  const [error, setError] = useState<string | null>(null)
  const stored = fieldsOf(settings)
  const { models, unlisted } = modelsToList(settings)
  const builtIn = useBuiltInPrices(models)

  const save = async (read: (empty: Library) => Settings) => {
    try {
      const next = await withEmptyLibrary((empty) => {
        const next = read(empty)
        // The engine is the judge of what makes sense.
        empty.configure(next)
        return next
      })
      setPreferences({ settings: next })
      dialog.set(null)
    } catch (cause) {
      setError(`Not saved. ${messageOf(cause)}`)
    }
  }
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault()
    void save((empty) => withEdits(settings, edits, empty.builtInPrice))
  }
  const textOf = (name: string) => edits.get(name) ?? stored.get(name) ?? ''
  const rateField = (model: string, key: keyof Price) => {
    const followsInput = key.startsWith('cache') && textOf(`input ${model}`).trim() !== ''
    return field(`${key} ${model}`, RATES[key], followsInput ? 'automatic' : shortRate(builtIn.get(model)?.[key]))
  }
  const field = (name: string, label: string, placeholder?: string) => (
    <label key={name}>
      {label}
      <input
        inputMode={name.startsWith('window') ? 'text' : 'decimal'}
        autocomplete="off"
        placeholder={placeholder}
        value={textOf(name)}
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
      <Section title="Context">
        <p class="muted">Most logs do not state the window, so it is assumed unless you set one, such as 200k or 1M.</p>
        <div class="fields">
          {field('window', 'Window, tokens', 'automatic')}
          {Object.entries(TIERS).map(([tier, start]) => field(tier, `${tier}, %`, `${start}`))}
        </div>
      </Section>
      <Section title="Models">
        <p class="muted">
          Dollars per million tokens. The built-in prices{report && ` of ${report.pricesDate}`} are in grey: type over
          those that differ for you. Cache prices follow an input price that you set.
          {models.length + unlisted === 0 && ' Open some logs to list their models.'}
          {unlisted > 0 && ` While text is hidden, this leaves out ${plural(unlisted, 'model')}.`}
        </p>
        {models.map((model) => (
          <fieldset key={model} class="fields">
            <legend class="mono">
              {model} {report?.cost.unpricedModels.includes(model) && <span class="tag warning">unpriced</span>}
            </legend>
            {RATE_KEYS.map((key) => rateField(model, key))}
            {field(`window ${model}`, 'Window')}
          </fieldset>
        ))}
      </Section>
      <div class="dialog-foot">
        {error && <Callout severity="error">{error}</Callout>}
        <button type="button" class="link" onClick={() => dialog.set('keys')}>
          Keyboard shortcuts
        </button>
        <span class="spacer" />
        <Confirmed
          label="Reset"
          question="Delete every price, window and tier that you set?"
          answer="Delete them"
          onConfirm={() => save(() => ({}))}
        />
        <button type="submit" class="primary">
          Save
        </button>
      </div>
    </form>
  )
}

/** A regional rate is a product, such as 3.3000000000000003. */
function shortRate(rate: number | undefined): string | undefined {
  return rate === undefined ? undefined : String(Number(rate.toPrecision(6)))
}

function useBuiltInPrices(models: readonly string[]): ReadonlyMap<string, Price | null> {
  const [prices, setPrices] = useState(new Map<string, Price | null>())
  useEffect(() => {
    const read = (empty: Library) => new Map(models.map((model) => [model, empty.builtInPrice(model)]))
    // If the engine cannot start, Save says why.
    if (models.length > 0) withEmptyLibrary(read).then(setPrices, () => {})
  }, [models.join()])
  return prices
}

/** Settings can be changed while no logs are open. */
async function withEmptyLibrary<T>(use: (empty: Library) => T): Promise<T> {
  const empty = await open([])
  try {
    return use(empty)
  } finally {
    empty.close()
  }
}

/** Those in the logs and those with a setting. While text is hidden, only those that the other screens name too. */
function modelsToList({ prices, windows }: Settings): { models: string[]; unlisted: number } {
  const { source, summaries, isTextHidden } = logs.get()
  const used = source?.summaries.flatMap(({ models }) => models) ?? []
  const all = [...new Set([...used, ...Object.keys({ ...prices, ...windows })])].sort()
  const shown = new Set(summaries.flatMap(({ models }) => models))
  const models = isTextHidden ? all.filter((model) => shown.has(model)) : all
  return { models, unlisted: all.length - models.length }
}
