export interface Sort {
  column: string
  isDescending: boolean
}

export type SortValue = string | number | null | undefined

const collator = new Intl.Collator('en', { numeric: true })

/** A stable sort that puts unknown values last in both directions. */
export function sorted<T>(items: readonly T[], rank: (item: T) => SortValue, isDescending = false): T[] {
  const sign = isDescending ? -1 : 1
  return items
    .map((item) => ({ item, value: rank(item) }))
    .sort(({ value: a }, { value: b }) => {
      if (a == null || b == null) return Number(a == null) - Number(b == null)
      return sign * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(`${a}`, `${b}`))
    })
    .map(({ item }) => item)
}

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0)
}

/** `Math.max` with a spread overflows the stack on long lists. */
export function largest<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((most, item) => Math.max(most, amountOf(item)), 0)
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most)
}

/** A copy of `set` with `item` added, or removed if it was there. */
export function toggled<T>(set: ReadonlySet<T>, item: T): Set<T> {
  const copy = new Set(set)
  if (!copy.delete(item)) copy.add(item)
  return copy
}

/** Remembers what `derive` gave for each object. Sessions and agents are replaced, never changed, so this is safe. */
export function cached<Key extends object, Value>(derive: (key: Key) => Value): (key: Key) => Value {
  const cache = new WeakMap<Key, Value>()
  return (key) => {
    if (!cache.has(key)) cache.set(key, derive(key))
    return cache.get(key) as Value
  }
}
