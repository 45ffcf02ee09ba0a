import { Store } from './store.js'

/** The dialog that is open. */
export const dialog = new Store<'settings' | 'share' | 'diagnostics' | 'keys' | 'keep' | 'open' | null>(null)
