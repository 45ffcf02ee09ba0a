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

export const preferences = new Store(load())

const darkSystem = matchMedia('(prefers-color-scheme: dark)')
darkSystem.addEventListener('change', applyTheme)
applyTheme()

preferences.subscribe((value) => {
  applyTheme()
  try {
    localStorage.setItem(KEY, JSON.stringify({ version: VERSION, ...value }))
  } catch {
    // Storage can be switched off. The choices then last until the page is closed.
  }
})

function load(): Preferences {
  try {
    const stored: Partial<Preferences> & { version?: number } = JSON.parse(localStorage.getItem(KEY) ?? '{}')
    if (stored.version === VERSION) {
      return { theme: THEMES.find((theme) => theme === stored.theme) ?? 'system', settings: stored.settings ?? {} }
    }
  } catch {
    // Unreadable preferences must not keep the page from starting.
  }
  return { theme: 'system', settings: {} }
}

function applyTheme(): void {
  const { theme } = preferences.get()
  const system = darkSystem.matches ? 'dark' : 'light'
  document.documentElement.dataset.theme = theme === 'system' ? system : theme
}
