/** Where a library is kept: named bytes in three areas. The engine knows what they mean. */

import { type KeptLibrary, SidetraceError } from '../api.js'
import { badInput } from '../input/capture.js'
import { messageOf } from '../wasm/bindings.js'
import type { Platform } from '../workers/platform.js'

/** The history is the library, and the index is its cache. A history of version 1 had digests too, which are removed. */
export type Area = 'history' | 'digests' | 'index'

export interface Item {
  name: string
  bytes: Uint8Array
}

/** Without bytes, it removes the item. */
export interface Change {
  area: Area
  name: string
  bytes: Uint8Array | undefined
}

/** Only `write` creates anything. Several may be open on one place, in any number of processes or tabs. */
export interface Storage {
  /** Called if the place is forgotten while this is open. */
  onForgotten: () => void
  names(area: Area): Promise<string[]>
  /** The records with their sizes, unless one has been written after the index. */
  listHistory?(): Promise<{ name: string; size: number }[] | undefined>
  /** A few at a time. */
  read(area: Area): AsyncIterable<Item[]>
  /** An item is stored whole or not at all, and nothing is removed unless all the rest is stored. */
  write(changes: readonly Change[]): Promise<void>
  describe(): Promise<KeptLibrary | null>
  forget(): Promise<void>
  close(): void
}

export interface PlatformWithStorage extends Platform {
  storage(place: string): Storage
}

export function storageAt(platform: PlatformWithStorage, place: string): Storage {
  if (typeof place !== 'string' || place === '') throw badInput(place || 'an empty name', 'a place to keep a library')
  return platform.storage(place)
}

export const findKeptAt = (platform: PlatformWithStorage, place: string) =>
  once(platform, place, 'opened', (storage) => storage.describe())

export const forgetKeptAt = (platform: PlatformWithStorage, place: string) =>
  once(platform, place, 'removed', (storage) => storage.forget())

async function once<T>(
  platform: PlatformWithStorage,
  place: string,
  verb: string,
  use: (storage: Storage) => Promise<T>,
): Promise<T> {
  const storage = storageAt(platform, place)
  try {
    return await use(storage)
  } catch (error) {
    throw cannotKeep(verb, error)
  } finally {
    storage.close()
  }
}

export function cannotKeep(verb: string, cause: unknown, more = ''): SidetraceError {
  const reason = messageOf(cause).replace(/\.$/, '')
  return new SidetraceError('cannot-keep', `The kept library could not be ${verb}: ${reason}.${more}`)
}
