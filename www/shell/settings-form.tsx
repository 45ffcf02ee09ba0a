import type { TargetedSubmitEvent } from 'preact'
import { useState } from 'preact/hooks'
import { open, type Price, type Settings } from 'sidetrace'
import { messageOf } from '../lib/format.js'
import { dialog } from '../state/dialog.js'
import { logs, refresh } from '../state/logs.js'
import { preferences, setPreferences, THEMES } from '../state/preferences.js'
import { useStore } from '../state/store.js'
import { Callout, Section } from '../ui/blocks.js'
import { Choice } from '../ui/controls.js'

const TIERS = { Low: 55, Warning: 70, Critical: 80, Emergency: 88 }
const RATES: Record<keyof Price, string> = {
  input: 'Input',
  output: 'Output',
  cacheRead: 'Cache read',
  cacheWrite5m: 'Write 5m',
  cacheWrite1h: 'Write 1h',
}
const RATE_KEYS = Object.keys(RATES) as (keyof Price)[]

export function SettingsForm() {
  const { theme, settings } = useStore(preferences)
  const { sessions, report } = useStore(logs)
  const [error, setError] = useState<string | null>(null)
  const used = sessions.flatMap((session) => session.models.map(({ model }) => model))
  const models = [...new Set([...used, ...Object.keys({ ...settings.prices, ...settings.windows })])].sort()

  const save = async (read: () => Settings) => {
    try {
      const next = read()
      await apply(next)
      setPreferences({ settings: next })
      dialog.set(null)
    } catch (cause) {
      setError(`Not saved: ${messageOf(cause)}`)
    }
  }
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    void save(() => settingsFrom(form, models))
  }

  return (
    <form onSubmit={submit}>
      <Section
        title="Theme"
        aside={
          <Choice label="Theme" options={THEMES} value={theme} onChange={(theme) => setPreferences({ theme })} />
        }
      />
      <Section title="Context">
        <p class="muted">Most logs do not state the window, so it is assumed unless you set it.</p>
        <div class="fields">
          <Field name="window" label="Window, tokens" value={settings.windowTokens} placeholder="automatic" />
          {Object.entries(TIERS).map(([tier, start], index) => (
            <Field
              key={tier}
              name={tier}
              label={`${tier}, %`}
              value={settings.tiers?.[index]}
              placeholder={`${start}`}
            />
          ))}
        </div>
      </Section>
      <Section title="Models">
        <p class="muted">
          Dollars per million tokens, in place of the built-in prices{report && ` of ${report.pricesDate}`}. Cache
          prices that are left empty follow from the input price.
          {models.length === 0 && ' Open some logs to list their models.'}
        </p>
        {models.map((model) => (
          <fieldset key={model} class="fields">
            <legend class="mono">
              {model} {report?.cost.unpricedModels.includes(model) && <span class="tag warning">unpriced</span>}
            </legend>
            {RATE_KEYS.map((key) => (
              <Field key={key} name={`${key} ${model}`} label={RATES[key]} value={settings.prices?.[model]?.[key]} />
            ))}
            <Field name={`window ${model}`} label="Window" value={settings.windows?.[model]} />
          </fieldset>
        ))}
      </Section>
      <div class="dialog-foot">
        {error && <Callout severity="error">{error}</Callout>}
        <button type="button" class="link" onClick={() => dialog.set('keys')}>
          Keyboard shortcuts
        </button>
        <span class="spacer" />
        <button type="button" onClick={() => save(() => ({}))}>
          Reset
        </button>
        <button type="submit" class="primary">
          Save
        </button>
      </div>
    </form>
  )
}

function Field(props: { name: string; label: string; value: number | null | undefined; placeholder?: string }) {
  const { label, value, ...rest } = props
  const step = props.name.startsWith('window') ? 1 : 'any'
  return (
    <label>
      {label}
      <input type="number" min={0} step={step} defaultValue={value?.toString()} {...rest} />
    </label>
  )
}

function settingsFrom(form: FormData, models: string[]): Settings {
  const numberAt = (name: string) => (form.get(name) ? Number(form.get(name)) : undefined)
  const settings: Settings = {}
  const windowTokens = numberAt('window')
  if (windowTokens !== undefined) settings.windowTokens = windowTokens
  if (Object.keys(TIERS).some((tier) => form.get(tier))) {
    settings.tiers = Object.entries(TIERS).map(([tier, start]) => numberAt(tier) ?? start) as Settings['tiers']
  }
  for (const model of models) {
    const rates = RATE_KEYS.map((key) => [key, numberAt(`${key} ${model}`)] as const)
    const { input, output, ...cache } = Object.fromEntries(rates.filter(([, rate]) => rate !== undefined))
    if (input !== undefined && output !== undefined) {
      settings.prices = { ...settings.prices, [model]: { input, output, ...cache } }
    } else if (rates.some(([, rate]) => rate !== undefined)) {
      throw new Error(`${model} needs both an input and an output price`)
    }
    const window = numberAt(`window ${model}`)
    if (window !== undefined) settings.windows = { ...settings.windows, [model]: window }
  }
  return settings
}

/** The engine is the judge of what makes sense, so with no logs open an empty library is asked. */
async function apply(settings: Settings): Promise<void> {
  const { library } = logs.get()
  if (library) {
    library.configure(settings)
    refresh()
  } else {
    const empty = await open([], { settings })
    empty.close()
  }
}
