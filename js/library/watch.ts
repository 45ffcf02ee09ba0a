/**
 * Follows a tree by polling sizes and times, the one way that works in every browser and on every file system.
 *
 * A poll looks at every new group and at the most recently changed ones. The rest take turns within a time limit, so
 * that an idle poll stays cheap however large the library is.
 */

import { SidetraceError } from '../api.js'
import { hasGrown, isSameFile } from '../input/tree.js'
import { type Group, type LogFile, modified, snapshotIn } from '../input/walk.js'
import { messageOf } from '../wasm/bindings.js'
import type { Context, Loader } from './loader.js'

const POLL_MS = 500
const RECENT_GROUPS = 12
const TURNS_MS = 10
/** Listing the projects again may take this share of the time. */
const SURVEY_SHARE = 0.03
/** An agent writes nothing while it thinks or waits for a tool, so it counts as running for this long after. */
const LIVE_MS = 3 * 60_000

export class Watcher {
  /** Why the latest poll failed. */
  error: SidetraceError | null = null
  readonly #context: Context
  readonly #loader: Loader
  readonly #onChange: () => void
  readonly #grewAt = new Map<string, number>()
  /** Groups with a file that would not open. It may only have been deleted or renamed, which a survey tells. */
  readonly #inDoubt = new Set<string>()
  #groups = new Map<string, Group>()
  #recent: string[] | undefined
  #turns: string[] = []
  #surveyAt = 0
  #timer: ReturnType<typeof setTimeout> | undefined
  #isOn = false
  /** Whether agents are shown as running. They stay so through a pause. */
  #isShown = false
  #polling: Promise<void> | undefined

  constructor(context: Context, loader: Loader, onChange: () => void) {
    this.#context = context
    this.#loader = loader
    this.#onChange = onChange
  }

  start(): void {
    if (this.#isOn) return
    this.#isOn = this.#isShown = true
    if (this.#grewAt.size > 0) this.#publishLive()
    // Folders may have been added since it last ran.
    this.#surveyAt = 0
    this.#recent = undefined
    this.#polling ??= this.#poll()
  }

  /** Resolves when a poll that is under way has ended. */
  async pause(): Promise<void> {
    this.#isOn = false
    clearTimeout(this.#timer)
    await this.#polling
  }

  /** No agent is shown as running any more. What was seen to grow still counts if following soon begins again. */
  stop(): Promise<void> {
    this.#isShown = false
    this.#setError(null)
    if (this.#grewAt.size > 0) this.#publishLive()
    return this.pause()
  }

  #setError(error: SidetraceError | null): void {
    if (error?.message === this.error?.message) return
    this.error = error
    if (!this.#context.signal.aborted) this.#onChange()
  }

  async #poll(): Promise<void> {
    try {
      await this.#look()
      this.#setError(null)
    } catch (error) {
      // Its server has stopped, or the tree has outgrown its limit. What was read stays, and the next poll tries again.
      const message = `The logs cannot be followed for now: ${messageOf(error).replace(/\.$/, '')}.`
      if (this.#isOn) this.#setError(new SidetraceError('cannot-watch', message))
      this.#surveyAt = 0
    }
    this.#polling = undefined
    this.#expire(Date.now() - LIVE_MS)
    if (this.#isOn) this.#timer = setTimeout(() => (this.#polling = this.#poll()), POLL_MS)
  }

  async #look(): Promise<void> {
    const known = this.#loader.groups
    const times = () => [...known].map(([key, files]) => ({ key, time: modified(files) }))
    this.#recent ??= times()
      .sort((a, b) => b.time - a.time)
      .slice(0, RECENT_GROUPS)
      .map(({ key }) => key)
    const due = new Set([...this.#recent, ...this.#inDoubt])

    const began = performance.now()
    if (began >= this.#surveyAt || this.#inDoubt.size > 0) {
      const groups = await this.#loader.walker.survey(this.#context.tops)
      this.#surveyAt = began + (performance.now() - began) / SURVEY_SHARE
      this.#groups = new Map(groups.map((group) => [group.key, group]))
      for (const { key } of groups) if (!known.has(key)) due.add(key)
      for (const key of known.keys()) if (!this.#groups.has(key)) due.add(key)
    }
    await this.#loader.walker.each([...due], (key) => this.#check(key))

    if (this.#turns.length === 0) this.#turns = [...known.keys()]
    for (const end = performance.now() + TURNS_MS; this.#turns.length > 0 && performance.now() < end; ) {
      const keys = this.#turns.splice(-16).filter((key) => !due.has(key))
      await Promise.all(keys.map((key) => this.#check(key)))
    }
  }

  async #check(key: string): Promise<void> {
    const loader = this.#loader
    const group = this.#groups.get(key)
    const unopened = group?.files.map(({ path, format, node }) => ({ path, format, node })) ?? []
    const files = group ? await loader.walker.expand({ ...group, files: unopened }) : []
    const before = new Map(loader.groups.get(key)?.map((file) => [file.path, file]))
    const changed = files.filter((file) => isChanged(before.get(file.path), file))
    if (!this.#inDoubt.delete(key) && changed.some((file) => !snapshotIn(file))) return void this.#inDoubt.add(key)
    const isLonger = (file: LogFile) => {
      const [old, now] = [snapshotIn(before.get(file.path) ?? file), snapshotIn(file)]
      return old !== undefined && now !== undefined && hasGrown(old, now)
    }

    const paths = new Set(files.map((file) => file.path))
    const gone = [...before.keys()].filter((path) => !paths.has(path))
    // A file that merely appears may be a copy of an old log.
    const grown = changed.filter(isLonger)
    loader.close(gone)
    if (changed.length > 0) loader.open([[key, changed]])
    if (changed.length + gone.length > 0) await loader.read()
    if (changed.length > 0) {
      this.#recent = [key, ...(this.#recent ?? []).filter((other) => other !== key)].slice(0, RECENT_GROUPS)
      for (const file of grown) this.#grewAt.set(file.path, Date.now())
      this.#publishLive()
    }
    if (group) loader.groups.set(key, files)
    else loader.groups.delete(key)
  }

  #expire(before: number): void {
    const count = this.#grewAt.size
    for (const [path, time] of this.#grewAt) if (time < before) this.#grewAt.delete(path)
    if (this.#grewAt.size < count) this.#publishLive()
  }

  #publishLive(): void {
    if (this.#context.signal.aborted) return
    this.#context.engine.order({ setLive: { paths: this.#isShown ? [...this.#grewAt.keys()] : [] } })
    this.#onChange()
  }
}

function isChanged(before: LogFile | undefined, now: LogFile): boolean {
  if (!before) return true
  const [old, current] = [snapshotIn(before), snapshotIn(now)]
  return old && current ? !isSameFile(old, current) : old !== current
}
