import { useMemo, useState } from 'preact/hooks'
import type { ExportFormat, Library, Session } from 'sidetrace'
import { bytes, messageOf, plural } from '../lib/format.js'
import { matching } from '../library/filter.js'
import { logs } from '../state/logs.js'
import { pristinePage } from '../state/page.js'
import { route } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Callout, Scrollable, Section, useFirst } from '../ui/blocks.js'
import { Icon } from '../ui/icon.js'

const FILES: Record<ExportFormat, { title: string; name: string; type: string }> = {
  html: { title: 'Save as a page', name: 'sidetrace.html', type: 'text/html' },
  json: { title: 'Report JSON', name: 'sidetrace-report.json', type: 'application/json' },
  'agents-csv': { title: 'Agents CSV', name: 'sidetrace-agents.csv', type: 'text/csv' },
  'skills-csv': { title: 'Skill uses CSV', name: 'sidetrace-skills.csv', type: 'text/csv' },
  trace: { title: 'Trace for Perfetto', name: 'sidetrace-trace.json', type: 'application/json' },
}

/** Saves the open session, or else the sessions that pass the library's filters. */
export function Share({ library, session }: { library: Library; session: Session | undefined }) {
  const { sessions, isTextHidden } = useStore(logs)
  const [includeText, setIncludeText] = useState(false)
  const [outcome, setOutcome] = useState<{ text: string; isError: boolean }>()
  const [sessionIds] = useState(() => (session ? [session] : matching(sessions, route.get())).map(({ id }) => id))

  const save = (format: ExportFormat) => {
    try {
      const { name, type } = FILES[format]
      const page = format === 'html' ? pristinePage() : undefined
      const file = new Blob([library.export(format, { sessionIds, includeText, page })], { type })
      download(file, name)
      setOutcome({ text: `Saved ${name}, ${bytes(file.size)}.`, isError: false })
    } catch (error) {
      setOutcome({ text: `Not saved: ${messageOf(error)}`, isError: true })
    }
  }

  return (
    <>
      <p class="muted">
        One file with this viewer and {session ? 'this session' : plural(sessionIds.length, 'session')}. It opens
        offline, and never holds transcripts.
      </p>
      <fieldset class="options" aria-label="What to include">
        <label>
          <input type="radio" name="text" checked={!includeText} onChange={() => setIncludeText(false)} />
          <strong>Structure and numbers only</strong>
          <span class="muted">Agent types, skill, tool and model names, statuses, times, tokens and cost.</span>
        </label>
        <label>
          <input
            type="radio"
            name="text"
            checked={includeText}
            disabled={isTextHidden}
            onChange={() => setIncludeText(true)}
          />
          <strong>Include text</strong>
          <span class="muted">
            {isTextHidden
              ? 'Switch off “Hide text” to choose this.'
              : 'Also titles, paths, branches, and the start of prompts, results, commands and errors.'}
          </span>
        </label>
      </fieldset>
      {includeText && <TextPreview library={library} sessionIds={sessionIds} />}
      <div class="buttons">
        <button type="button" class="primary" onClick={() => save('html')}>
          <Icon name="share" /> {FILES.html.title}
        </button>
        <span role="status" class={outcome?.isError ? 'error' : 'muted'}>
          {outcome?.text}
        </span>
      </div>
      <Section title="Or export the same data">
        <div class="buttons">
          {(['json', 'agents-csv', 'skills-csv', 'trace'] as const).map((format) => (
            <button key={format} type="button" onClick={() => save(format)}>
              {FILES[format].title}
            </button>
          ))}
        </div>
      </Section>
    </>
  )
}

/** Every string that only the export with text has, found by comparing the two exports. */
function TextPreview({ library, sessionIds }: { library: Library; sessionIds: string[] }) {
  const texts = useMemo(() => {
    const bare = stringsOf(library.export('json', { sessionIds, includeText: false }))
    return [...stringsOf(library.export('json', { sessionIds, includeText: true }))].filter(([text]) => !bare.has(text))
  }, [])
  const [shown, more] = useFirst(texts, 200)
  return (
    <>
      <Callout severity="warning">
        Text from logs can hold passwords, keys and private code, and nothing is masked. Read the{' '}
        {plural(texts.length, 'piece')} of text below before you send the file.
      </Callout>
      <Scrollable class="preview" label="Text that will be included">
        <dl class="pairs">
          {shown.map(([text, field]) => (
            <div key={text}>
              <dt>{field}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
        {more}
      </Scrollable>
    </>
  )
}

/** Each distinct string of a JSON text, with the name of a field that holds it. */
function stringsOf(json: string): Map<string, string> {
  const strings = new Map<string, string>()
  const visit = (value: unknown, field: string) => {
    // A row's id is a hash, and says nothing to a reader.
    if (field === 'rowId') return
    if (typeof value === 'string') strings.set(value, strings.get(value) ?? field)
    else if (value && typeof value === 'object') {
      for (const [key, inner] of Object.entries(value)) {
        visit(inner, Array.isArray(value) || key === 'text' ? field : key)
      }
    }
  }
  visit(JSON.parse(json), '')
  return strings
}

function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file)
  Object.assign(document.createElement('a'), { href, download: name }).click()
  // The browser reads the URL some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
