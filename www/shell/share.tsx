import { useEffect, useMemo, useState } from 'preact/hooks'
import type { Library } from 'sidetrace'
import { plural } from '../lib/format.js'
import { selection } from '../library/filter.js'
import { holdStill, logs, refresh } from '../state/logs.js'
import { route } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Section } from '../ui/blocks.js'
import { Icon } from '../ui/icon.js'
import { download, FILES, type FileKind, type Outcome } from './download.js'
import { TextReview, useReview } from './review.js'

/** Saves the open session, or else the sessions that pass the library's filters. */
export function Share({ library, sessionId }: { library: Library; sessionId: string | undefined }) {
  const { summaries, isTextHidden, isLoading, isFollowing } = useStore(logs)
  const place = useStore(route)
  const [wantsText, setIncludeText] = useState(false)
  const [owner, setOwner] = useState('')
  const [outcome, setOutcome] = useState<Outcome>()
  const includeText = wantsText && !isTextHidden
  const sessions = useMemo(
    () => (sessionId ? summaries.filter(({ id }) => id === sessionId) : selection(summaries, place)),
    [summaries, sessionId, place],
  )
  const review = useReview(library, includeText && !isLoading ? sessions : null)
  const canSave = !isLoading && sessions.length > 0 && (!includeText || review?.isDone === true)
  useEffect(holdStill, [])

  const save = async (kind: FileKind) => {
    // A read that was under way can land after the list was made.
    refresh()
    if (includeText && logs.get().summaries !== summaries) {
      return setOutcome({ text: 'Not saved: the logs have changed, so their text is listed again.', isError: true })
    }
    setOutcome(await download(library, kind, { sessionIds: sessions.map(({ id }) => id), includeText, owner }))
  }

  return (
    <>
      <p class="muted">
        {isLoading
          ? 'The logs are still being read. They can be saved when that is done.'
          : `One file with this viewer and ${sessionId ? 'this session' : plural(sessions.length, 'session')}. It opens offline, and never holds transcripts.`}
        {isFollowing && ' Follow waits while this is open.'}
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
      <label class="inline-field owner-field">
        Owner
        <input
          type="text"
          placeholder="Optional"
          value={owner}
          onInput={(event) => setOwner(event.currentTarget.value)}
        />
        <span class="faint small">Tells a team’s reports apart. It is saved as typed, also without text.</span>
      </label>
      {review && <TextReview review={review} />}
      <div class="buttons">
        <button type="button" class="primary" disabled={!canSave} onClick={() => save('html')}>
          <Icon name="share" /> {FILES.html.title}
        </button>
        <span role="status" class={outcome?.isError ? 'error' : 'muted'}>
          {outcome?.text}
        </span>
      </div>
      <Section title="Or export the same data">
        <div class="buttons">
          {(['json', 'agents-csv', 'skills-csv', 'trace', 'otlp', 'tables'] as const).map((format) => (
            <button key={format} type="button" disabled={!canSave} onClick={() => save(format)}>
              {FILES[format].title}
            </button>
          ))}
        </div>
      </Section>
    </>
  )
}
