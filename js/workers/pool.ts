/** Spreads jobs over workers, in batches so that small files do not cost a message each. */

import type { Content } from '../input/content.js'
import type { Compiled } from '../wasm/bindings.js'
import { type FileJob, type Job, type JobResult, type Reply, Runner, readsOf } from './jobs.js'
import type { Platform, WorkerHandle } from './platform.js'

/** Beyond this the disk is the limit, and each worker only costs memory. */
const MAX_WORKERS = 6
const BATCH_BYTES = 4 << 20
const BATCH_FILES = 32
/** Enough to keep a worker busy while this thread is. */
const BATCHES_AHEAD = 3
/** To make a result takes several times its size, and a wasm's memory never shrinks. So its worker is replaced. */
const LARGE_RESULT_BYTES = 16 << 20
/** So is one that has read this much, once it is idle: a browser is slow to free the buffers of its reads. */
const LARGE_READ_BYTES = 1 << 30

interface Pending {
  job: Job
  resolve(result: JobResult): void
  signal: AbortSignal | undefined
  /** It was in a worker that died. It runs by itself next, so that a second death names the culprit. */
  runsAlone?: boolean
}

interface Slot {
  handle: WorkerHandle
  batches: Map<number, { pending: Pending[]; bytesRead: number }>
  hasReplied: boolean
  hasLargeMemory?: boolean
  bytesSent: number
}

export class Pool {
  /** Called when `bytesInFlight` has grown. */
  onProgress = () => {}
  readonly #platform: Platform
  readonly #compiled: Compiled
  readonly #queues = { worker: new Queue(), local: new Queue() }
  #workers: Slot[] = []
  #local: Slot | undefined
  /** False once a worker has failed to start, as under a content security policy that forbids them. */
  #canSpawn = true
  #nextId = 0
  #isScheduled = false
  #isStopped = false

  constructor(platform: Platform, compiled: Compiled) {
    this.#platform = platform
    this.#compiled = compiled
  }

  /** What has been read of the jobs that are not done. */
  get bytesInFlight(): number {
    return this.#slots().reduce(
      (sum, slot) => [...slot.batches.values()].reduce((sum, it) => sum + it.bytesRead, sum),
      0,
    )
  }

  /** Starts workers ahead of their jobs, since that takes longer than listing a folder. */
  warm(count: number): void {
    while (this.#workers.length < Math.min(count, this.#size()) && this.#spawn());
  }

  /** Whether a worker can read it. Any other content is read on this thread. */
  canSend({ kind }: Content): boolean {
    return kind === this.#platform.workerContent || kind === 'url'
  }

  /** Never rejects. An urgent job goes before the others in the queue. */
  run(job: Job, isUrgent: boolean, signal?: AbortSignal): Promise<JobResult> {
    return new Promise((resolve) => {
      if (this.#isStopped) return resolve({ error: 'closed' })
      const queue = readsOf(job).every(({ content }) => this.canSend(content))
        ? this.#queues.worker
        : this.#queues.local
      queue.add({ job, resolve, signal }, isUrgent)
      if (this.#isScheduled) return
      this.#isScheduled = true
      queueMicrotask(() => this.#dispatch())
    })
  }

  stop(): void {
    this.#isStopped = true
    const running = this.#slots().flatMap((slot) => [...slot.batches.values()].flatMap((batch) => batch.pending))
    for (const slot of this.#slots()) slot.handle.stop()
    for (const { resolve } of [running, this.#queues.worker.drain(), this.#queues.local.drain()].flat()) {
      resolve({ error: 'closed' })
    }
    this.#workers = []
    this.#local = undefined
  }

  #size(): number {
    return this.#canSpawn ? Math.min(this.#platform.cores, MAX_WORKERS) : 0
  }

  #slots(): Slot[] {
    return this.#local ? [...this.#workers, this.#local] : this.#workers
  }

  #dispatch(): void {
    this.#isScheduled = false
    const { worker, local } = this.#queues
    while (!this.#isStopped && worker.first) {
      const idlest = this.#workers.reduce<Slot | undefined>((a, b) => (a && load(a) <= load(b) ? a : b), undefined)
      const canGrow = this.#workers.length < this.#size() && (!idlest || load(idlest) > 0)
      const slot = (canGrow && this.#spawn()) || idlest || this.#localSlot()
      if (!this.#send(slot, worker)) break
    }
    while (!this.#isStopped && local.first && this.#send(this.#localSlot(), local));
  }

  #send(slot: Slot, queue: Queue): boolean {
    const isAlone = queue.first?.runsAlone
    if (load(slot) >= (isAlone ? 1 : BATCHES_AHEAD)) return false
    const pending: Pending[] = []
    let [bytes, files] = [0, 0]
    while (queue.first && bytes < BATCH_BYTES && files < (isAlone ? 1 : BATCH_FILES)) {
      const next = queue.first
      queue.drop()
      if (next.signal?.aborted) next.resolve({ error: 'cancelled' })
      else pending.push(next)
      for (const read of readsOf(next.job)) bytes += bytesToRead(read)
      files += Math.max(1, readsOf(next.job).length)
    }
    slot.bytesSent += bytes
    const id = this.#nextId++
    slot.batches.set(id, { pending, bytesRead: 0 })
    slot.handle.setBusy?.(true)
    slot.handle.send({ id, jobs: pending.map(({ job }) => job) })
    return true
  }

  #spawn(): Slot | undefined {
    try {
      const handle = this.#platform.spawn(
        this.#compiled,
        (reply) => this.#receive(slot, reply),
        (reason) => this.#onDeath(slot, reason),
      )
      const slot: Slot = { handle, batches: new Map(), hasReplied: false, bytesSent: 0 }
      handle.setBusy?.(false)
      this.#workers.push(slot)
      return slot
    } catch {
      this.#canSpawn = false
      return undefined
    }
  }

  #localSlot(): Slot {
    if (this.#local) return this.#local
    const runner = new Runner(this.#compiled, this.#platform.files)
    const send: WorkerHandle['send'] = async (batch) => {
      await this.#platform.pause()
      await runner.runBatch(batch, (reply) => this.#receive(slot, reply))
    }
    const slot: Slot = {
      handle: { send, stop: () => runner.stop() },
      batches: new Map(),
      hasReplied: true,
      bytesSent: 0,
    }
    this.#local = slot
    return slot
  }

  #receive(slot: Slot, reply: Reply): void {
    slot.hasReplied = true
    const batch = slot.batches.get(reply.id)
    if (!batch || this.#isStopped) return
    if ('bytesRead' in reply) {
      batch.bytesRead = reply.bytesRead
      this.onProgress()
      return
    }
    slot.batches.delete(reply.id)
    slot.hasLargeMemory ||= reply.results.some(({ bytes }) => bytes && bytes.length > LARGE_RESULT_BYTES)
    if (slot.batches.size === 0) {
      slot.handle.setBusy?.(false)
      if (slot.hasLargeMemory || slot.bytesSent > LARGE_READ_BYTES) this.#retire(slot)
    }
    for (const [at, { resolve }] of batch.pending.entries()) resolve(reply.results[at] ?? {})
    this.#dispatch()
  }

  /** False if it is no worker, or is gone already. */
  #retire(slot: Slot): boolean {
    if (!this.#workers.includes(slot)) return false
    this.#workers = this.#workers.filter((other) => other !== slot)
    slot.handle.stop()
    return true
  }

  #onDeath(slot: Slot, reason: string): void {
    if (!this.#retire(slot)) return
    this.#canSpawn &&= slot.hasReplied
    for (const pending of [...slot.batches.values()].flatMap((batch) => batch.pending)) {
      if (pending.runsAlone && slot.hasReplied) pending.resolve({ error: `the worker reading it stopped (${reason})` })
      else this.#queues.worker.add({ ...pending, runsAlone: slot.hasReplied }, true)
    }
    this.#dispatch()
  }
}

function load(slot: Slot): number {
  const [first] = slot.batches.values()
  return first?.pending[0]?.runsAlone ? Number.POSITIVE_INFINITY : slot.batches.size
}

function bytesToRead({ work, size }: FileJob): number {
  if (work.kind === 'body') return work.place.span?.length ?? size
  return work.kind === 'digest' && work.resume ? Math.max(0, size - work.resume.position.offset) : size
}

/** First in, first out. The jobs lie in two stacks, since `Array.shift` takes linear time on a long array. */
class Queue {
  #urgent: Pending[] = []
  #front: Pending[] = []
  #back: Pending[] = []

  get first(): Pending | undefined {
    if (this.#front.length === 0) [this.#front, this.#back] = [this.#back.reverse(), this.#front]
    return this.#urgent[0] ?? this.#front.at(-1)
  }

  add(pending: Pending, isUrgent: boolean): void {
    ;(isUrgent ? this.#urgent : this.#back).push(pending)
  }

  drop(): void {
    if (!this.#urgent.shift()) this.#front.pop()
  }

  drain(): Pending[] {
    return [this.#urgent, this.#front, this.#back].flatMap((list) => list.splice(0))
  }
}
