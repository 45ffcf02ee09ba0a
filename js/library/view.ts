/** The library's figures, with their text or without. Nothing leaves the engine until someone asks for it. */

import type { LibraryView, OverviewOptions, ProfileOptions, Scope, Spend, SpendOptions, WhatIfOptions } from '../api.js'
import { SidetraceError } from '../api.js'
import { badInput } from '../input/capture.js'
import type {
  LimitWindow,
  Overview,
  Profile,
  Report,
  RequestFilter,
  Session,
  SessionPart,
  SessionSummary,
  SpendGroups,
  WhatIf,
} from '../model.js'
import type { Question } from '../wasm/boundary.js'
import type { Engine } from '../wasm/engine.js'
import { type Asking, ask } from './ask.js'
import { ALL_REQUESTS, narrowed, readKeys, windowsUnder, withParts } from './scope.js'
import { dayNamer } from './time-zones.js'

/** Short enough for a page to stay responsive. */
const SLICE_MS = 10
/** An answer is held several times over while it is parsed. */
const SUMMARIES_AT_ONCE = 100

/** What a view of only some requests is made of. */
interface Narrowing {
  filter: RequestFilter
  whole: View
}

export class View implements LibraryView {
  readonly #engine: Engine
  readonly #hasText: boolean
  readonly #pause: () => Promise<void>
  readonly #narrowing: Narrowing | undefined
  readonly #summaries = new Map<string, SessionSummary>()
  readonly #sessions = new Map<string, Session>()
  #summaryList: readonly SessionSummary[] | undefined
  #sessionList: readonly Session[] | undefined
  #windows: readonly LimitWindow[] | undefined
  /** The whole view's summaries that `#summaryList` was cut from. */
  #cutFrom: readonly SessionSummary[] | undefined

  constructor(engine: Engine, hasText: boolean, pause: () => Promise<void>, narrowing?: Narrowing) {
    this.#pause = pause
    this.#engine = engine
    this.#hasText = hasText
    this.#narrowing = narrowing
  }

  #ask<Answer>(question: Question, more: Omit<Asking, 'hasText'> = {}): Answer {
    const filter = this.#narrowing?.filter
    return ask(this.#engine, filter ? { within: { filter, question } } : question, { hasText: this.#hasText, ...more })
  }

  /** These sessions have changed, come or gone. */
  invalidate(ids: readonly string[]): void {
    // After a first load there are thousands, and nothing is held yet.
    if (this.#summaries.size > 0 || this.#sessions.size > 0) {
      for (const id of ids) {
        this.#summaries.delete(id)
        this.#sessions.delete(id)
      }
    }
    this.#summaryList = this.#sessionList = this.#windows = undefined
  }

  get summaries(): readonly SessionSummary[] {
    if (this.#narrowing) return this.#partsOf(this.#narrowing.whole.summaries)
    if (this.#summaryList) return this.#summaryList
    const ids = this.#ask<string[]>({ sessionIds: {} })
    const missing = ids.filter((id) => !this.#summaries.has(id))
    for (let at = 0; at < missing.length; at += SUMMARIES_AT_ONCE) {
      const question = { summaries: { ids: missing.slice(at, at + SUMMARIES_AT_ONCE) } }
      const made = this.#ask<SessionSummary[]>(question, { advice: 'Open fewer sessions.' })
      for (const summary of made) this.#summaries.set(summary.id, summary)
    }
    this.#summaryList = ids.flatMap((id) => this.#summaries.get(id) ?? [])
    return this.#summaryList
  }

  #partsOf(wholes: readonly SessionSummary[]): readonly SessionSummary[] {
    if (this.#summaryList && this.#cutFrom === wholes) return this.#summaryList
    this.#cutFrom = wholes
    this.#summaryList = withParts(wholes, this.#ask<SessionPart[]>({ parts: {} }))
    return this.#summaryList
  }

  get sessions(): readonly Session[] {
    this.#sessionList ??= this.#ask<string[]>({ sessionIds: {} }).flatMap((id) => this.session(id) ?? [])
    return this.#sessionList
  }

  session(id: string): Session | undefined {
    if (this.#narrowing) return this.#narrowing.whole.session(id)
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

  whatIf(changes: readonly string[], { sessionIds, agentId, each = true }: WhatIfOptions = {}): WhatIf {
    if (!Array.isArray(changes) || changes.some((change) => typeof change !== 'string'))
      throw badInput(changes, "a list of changes such as ['cache=5m']")
    const whatIf = { ids: sessionIds && [...sessionIds], agentId, changes: [...changes], listsEach: each }
    const answer = this.#ask<{ Ok: WhatIf } | { Err: string }>({ whatIf })
    if ('Err' in answer) throw new SidetraceError('bad-input', answer.Err)
    return answer.Ok
  }

  async prepare({ sessionIds, signal }: { sessionIds?: readonly string[]; signal?: AbortSignal } = {}): Promise<void> {
    let sliceEnd = performance.now() + SLICE_MS
    for (const id of sessionIds ?? this.#ask<string[]>({ sessionIds: {} })) {
      if (performance.now() > sliceEnd) {
        await this.#pause()
        sliceEnd = performance.now() + SLICE_MS
      }
      signal?.throwIfAborted()
      this.#ask({ prepare: { ids: [id] } })
    }
  }

  spend({ by = 'day', sessionIds, ...scope }: SpendOptions = {}): Spend {
    const keys = readKeys(by)
    const question = { spend: { ids: sessionIds && [...sessionIds], keys } }
    const { groups, usage, cost } = this.within(scope).#ask<SpendGroups>(question, { dayOf: dayNamer(scope.timeZone) })
    const rows = groups.map(({ values, ...figures }) => ({
      ...Object.fromEntries(keys.map((key, at) => [key, values[at]])),
      requests: figures.usage.requests,
      ...figures,
    }))
    return { rows, usage, cost }
  }

  limits({ sessionIds }: { sessionIds?: readonly string[] } = {}): LimitWindow[] {
    return windowsUnder(this.#allWindows(), this.#narrowing?.filter ?? ALL_REQUESTS, sessionIds)
  }

  #allWindows(): readonly LimitWindow[] {
    if (this.#narrowing) return this.#narrowing.whole.#allWindows()
    this.#windows ??= this.#ask<LimitWindow[]>({ limits: {} })
    return this.#windows
  }

  within(scope: Scope): View {
    const { filter, whole } = this.#narrowing ?? { filter: ALL_REQUESTS, whole: this }
    return new View(this.#engine, this.#hasText, this.#pause, {
      filter: narrowed(filter, scope, () => this.#allWindows()),
      whole,
    })
  }
}
