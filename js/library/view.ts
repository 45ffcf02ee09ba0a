/** The library's figures, with their text or without. Nothing leaves the engine until someone asks for it. */

import type { LibraryView, OverviewOptions, ProfileOptions } from '../api.js'
import { badInput } from '../input/capture.js'
import type { Overview, Profile, Report, Session, SessionSummary } from '../model.js'
import type { Engine } from '../wasm/bindings.js'
import type { Question } from '../wasm/boundary.js'
import { type Asking, ask } from './ask.js'

export class View implements LibraryView {
  readonly #engine: Engine
  readonly #hasText: boolean
  readonly #summaries = new Map<string, SessionSummary>()
  readonly #sessions = new Map<string, Session>()
  #summaryList: readonly SessionSummary[] | undefined
  #sessionList: readonly Session[] | undefined

  constructor(engine: Engine, hasText: boolean) {
    this.#engine = engine
    this.#hasText = hasText
  }

  #ask<Answer>(question: Question, more: Omit<Asking, 'hasText'> = {}): Answer {
    return ask(this.#engine, question, { hasText: this.#hasText, ...more })
  }

  /** The session has changed, come or gone. */
  invalidate(id: string): void {
    this.#summaries.delete(id)
    this.#sessions.delete(id)
    this.#summaryList = this.#sessionList = undefined
  }

  get summaries(): readonly SessionSummary[] {
    if (this.#summaryList) return this.#summaryList
    const ids = this.#ask<string[]>({ sessionIds: {} })
    const missing = ids.filter((id) => !this.#summaries.has(id))
    const made = this.#ask<SessionSummary[]>({ summaries: { ids: missing } }, { advice: 'Open fewer sessions.' })
    for (const summary of made) this.#summaries.set(summary.id, summary)
    this.#summaryList = ids.flatMap((id) => this.#summaries.get(id) ?? [])
    return this.#summaryList
  }

  get sessions(): readonly Session[] {
    this.#sessionList ??= this.#ask<string[]>({ sessionIds: {} }).flatMap((id) => this.session(id) ?? [])
    return this.#sessionList
  }

  session(id: string): Session | undefined {
    const known = this.#sessions.get(id)
    if (known) return known
    const advice = `The session ${id} can still be listed, profiled and exported to a file.`
    const session = this.#ask<Session | null>({ session: { id } }, { advice })
    if (session) this.#sessions.set(id, session)
    return session ?? undefined
  }

  totals({ sessionIds }: { sessionIds?: readonly string[] } = {}): Omit<Report, 'sessions'> {
    const { sessions: _, ...totals } = this.#ask<Report>({ totals: { ids: sessionIds && [...sessionIds] } })
    return totals
  }

  report(): Report {
    return { ...this.#ask<Report>({ totals: {} }), sessions: [...this.sessions] }
  }

  overview({ sessionIds, timeZone }: OverviewOptions = {}): Overview {
    return this.#ask({ overview: { ids: sessionIds && [...sessionIds] } }, { dayOf: dayNamer(timeZone) })
  }

  profile({ sessionIds, agentId }: ProfileOptions = {}): Profile {
    return this.#ask({ profile: { ids: sessionIds && [...sessionIds], agentId } })
  }
}

function dayNamer(timeZone: string | undefined): (time: number) => string {
  let format: Intl.DateTimeFormat
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' })
  } catch {
    throw badInput(timeZone, 'a time zone such as Europe/Paris')
  }
  return (time) => format.format(time).replace(/(\d+)\/(\d+)\/(\d+)/, '$3-$1-$2')
}
