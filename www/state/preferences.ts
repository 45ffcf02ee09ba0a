/** What is kept between visits. */

import type { Settings } from 'sidetrace'
import { Store } from './store.js'

export const THEMES = ['system', 'light', 'dark'] as const

export interface Preferences {
  theme: (typeof THEMES)[number]
  settings: Settings
}

const KEY = 'sidetrace.preferences'
/** Raise it when the shape changes, and convert the older shapes in `load`. */
const VERSION = 1
const DEFAULTS: Preferences = { theme: 'system', settings: {} }

/** Change them with `setPreferences`. */
export const preferences = new Store(load() ?? DEFAULTS)

const darkSystem = matchMedia('(prefers-color-scheme: dark)')
darkSystem.addEventListener('change', applyTheme)
preferences.subscribe(applyTheme)
applyTheme()

// Another tab changed them. A null key means that all storage was cleared.
addEventListener('storage', ({ key }) => (key === KEY || key === null) && preferences.set(load() ?? DEFAULTS))

/** The rest is taken from storage, since a tab that was frozen has not heard of what others saved. */
export function setPreferences(changes: Partial<Preferences>): void {
  const next = { ...(load() ?? preferences.get()), ...changes }
  try {
    localStorage.setItem(KEY, JSON.stringify({ version: VERSION, ...next }))
  } catch {
    // Storage can be switched off. The choices then last until the page is closed.
  }
  preferences.set(next)
}

function load(): Preferences | null {
  try {
    const stored: Partial<Preferences> & { version?: number } = JSON.parse(localStorage.getItem(KEY) ?? '{}')
    if (stored.version === VERSION) {
      return { theme: THEMES.find((theme) => theme === stored.theme) ?? 'system', settings: stored.settings ?? {} }
    }
  } catch {
    // Unreadable preferences must not keep the page from starting.
  }
  return null
}

function applyTheme(): void {
  const { theme } = preferences.get()
  const system = darkSystem.matches ? 'dark' : 'light'
  document.documentElement.dataset.theme = theme === 'system' ? system : theme
}
