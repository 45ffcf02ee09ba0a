import { useLayoutEffect, useState } from 'preact/hooks'

/** A value that lives outside the components and redraws those that use it. */
export class Store<T> {
  #value: T
  readonly #listeners = new Set<(value: T) => void>()

  constructor(value: T) {
    this.#value = value
  }

  get(): T {
    return this.#value
  }

  set(value: T): void {
    this.#value = value
    for (const listener of this.#listeners) listener(value)
  }

  patch(fields: Partial<T>): void {
    this.set({ ...this.#value, ...fields })
  }

  subscribe(listener: (value: T) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setValue] = useState(store.get())
  useLayoutEffect(() => {
    setValue(store.get())
    return store.subscribe(setValue)
  }, [store])
  return store.get()
}
