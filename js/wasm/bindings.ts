/** The Rust code, as WebAssembly or as Node's addon. Both have the same bindings, which pass only JSON and bytes. */

import { createBindings } from '../../build/wasm/bindings.js'
import type { Progress } from '../api.js'
import type { CurrentContext, Settings } from '../model.js'
import type { Call, Choice, Entry, LineSample, StateLine, StatusLine, Work } from './boundary.js'

export interface Bindings {
  call(call: string, bytes: Uint8Array, disk: Disk): string
  Engine: new () => BoundEngine
  Task: new (work: string) => Task
  Linking: new (order: Uint8Array) => Linking
  Unpacker: new (isGzip: boolean) => Unpacker
  /** Only the addon has these. */
  Run?: new () => Run
  listLogs?(folder: PlainFolder, hasGlimpses: boolean): Promise<FolderListing | null>
  /** Only WebAssembly has these. */
  memory?: WebAssembly.Memory
  listFolder?(folder: FileSystemHandle | FileSystemEntry): Promise<(FileSystemHandle | FileSystemEntry)[]>
  openFile?(file: FileSystemHandle | FileSystemEntry): Promise<File>
}

export interface BoundEngine {
  order(order: string, bytes: Uint8Array): string
  takeBytes(): Uint8Array
  free(): void
  refresh(milliseconds: number): string
  ask(
    question: string,
    hasText: boolean,
    dayOf: (time: number) => string,
    zoneOffset: (zone: string, time: number) => number | undefined,
    write: (piece: Uint8Array<ArrayBuffer>) => boolean,
  ): void
  /** Only the addon has these. native/src/engine.rs says what they do. */
  openListing?(listing: FolderListing): void
  readFolders?(run: Run, isLast: boolean): Promise<BoundEngine>
}

/** A folder on the disk, for the addon to walk. */
export interface PlainFolder {
  place: string
  path: string
  owner: number | undefined
  specialEndings: readonly string[]
}

/** The logs that the addon has found in one. Only its engine can look inside. */
export type FolderListing = object

/** Some work on the addon's threads. */
export interface Run {
  readonly counts: Omit<Progress, 'isListing'>
  start(jobs: string, buffers: Uint8Array[]): Promise<{ bytes?: Uint8Array; error?: string }[]>
  stop(): void
}

/** Takes the bytes of one file from `offset` to `end`, which may lie beyond the file. */
export interface Task {
  readonly offset: number
  readonly end: number
  feed(chunk: Uint8Array): void
  feedBlob?(blob: Blob, onBytes: (count: number) => void): Promise<void>
  /** With a reason, a digest notes that the rest of the file could not be read. */
  finish(failure?: string): Uint8Array
}

export interface Linking {
  add(digest: Uint8Array): void
  /** With a reason, it links nothing and notes that of every file. */
  finish(failure?: string): Uint8Array
}

export interface Unpacker {
  push(packed: Uint8Array): void
  pull(isLast: boolean): Uint8Array | undefined | null
  free?(): void
}

/** Synchronous file access that gives nothing in place of an error. */
export interface Disk {
  /** The JSON of a list of `Entry`. */
  list(folder: string): string
  end(path: string, bytes: number): { bytes: Uint8Array; isWhole: boolean; modified: number } | undefined
}

/** What instances are made from. */
export type Compiled = WebAssembly.Module | Bindings

export const NO_BYTES = new Uint8Array()
const NO_DISK: Disk = { list: () => '[]', end: () => undefined }

/** Each instance of the wasm has its own memory, which goes when the last reference to it does. */
export function instantiate(compiled: Compiled): Wasm {
  if ('call' in compiled) return new Wasm(compiled)
  const bindings = createBindings()
  return new Wasm({ ...bindings, memory: bindings.initSync({ module: compiled }).memory })
}

/** The bindings with their types. `Call` in boundary.ts says what each of these gives. */
export class Wasm {
  readonly bindings: Bindings

  constructor(bindings: Bindings) {
    this.bindings = bindings
  }

  #call<Answer>(call: Call, bytes: Uint8Array = NO_BYTES, disk = NO_DISK): Answer {
    return JSON.parse(this.bindings.call(toJson(call), bytes, disk))
  }

  task(work: Work): Task {
    return new this.bindings.Task(toJson(work))
  }

  choose(path: string, listing: readonly Entry[], owner: number | undefined): Choice[] {
    return this.#call({ choose: { path, entries: listing.map(({ name, isFolder }) => ({ name, isFolder })), owner } })
  }

  handout(path: string, start: Uint8Array, format: number): boolean | Uint8Array {
    const handout = this.#call<boolean | string>({ handout: { path, format } }, start)
    return typeof handout === 'string' ? new TextEncoder().encode(handout) : handout
  }

  documentText(bytes: Uint8Array): string {
    return this.#call({ documentText: {} }, bytes)
  }

  isUnchanged(sample: LineSample, bytes: Uint8Array): boolean {
    return this.#call({ isUnchanged: { sample } }, bytes)
  }

  nameWithoutText(name: string): string {
    return this.#call({ nameWithoutText: { name } })
  }

  noLogsMessage(): string {
    return this.#call({ noLogsMessage: {} })
  }

  tailSizes(): number[] {
    return this.#call({ tailSizes: {} })
  }

  currentContext(end: Uint8Array, isWhole: boolean): CurrentContext | null {
    return this.#call({ currentContext: { isWhole } }, end)
  }

  hookStateLine(payload: string, disk: Disk, stateFolder: string): StateLine | null {
    return this.#call({ hookStateLine: { payload, stateFolder, now: Date.now() } }, NO_BYTES, disk)
  }

  hookGate(payload: string, disk: Disk, settings: Settings): string | null {
    return this.#call({ hookGate: { payload, settings, now: Date.now() } }, NO_BYTES, disk)
  }

  statusLine(payload: string, disk: Disk, settings: Settings, stateFolder: string): StatusLine {
    return this.#call({ statusLine: { payload, settings, stateFolder, now: Date.now() } }, NO_BYTES, disk)
  }
}

/** An escape of half a surrogate pair, which JavaScript writes and Rust refuses, unless its backslash is escaped. */
const LONE_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g

export function toJson(value: unknown): string {
  const json = JSON.stringify(value)
  return json.includes('\\ud') ? json.replace(LONE_SURROGATE, (found) => (found.length > 2 ? '\ufffd' : found)) : json
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

export const decode = (bytes: Uint8Array): string => decoder.decode(bytes)
export const parseJson = <T>(bytes: Uint8Array): T => JSON.parse(decode(bytes))
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))
