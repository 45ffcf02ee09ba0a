import { route, visit } from '../state/route.js'

/**
 * A link or a button can be gone once it has been used, and the focus with it. If the screen has put it nowhere else, it
 * goes to the selected tab, or to the title of another screen.
 */
export function catchLostFocus(): void {
  visit.subscribe(() => {
    // The route is still the one that is being left.
    const [used, left] = [document.activeElement, route.get().session]
    requestAnimationFrame(() => {
      if (used?.isConnected || document.activeElement !== document.body) return
      const selector = route.get().session === left ? '[role="tab"][aria-selected="true"]' : 'h1'
      document.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true })
    })
  })
}
