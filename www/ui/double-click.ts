import { visit } from '../state/route.js'

/** A click that leads somewhere can move the page. The rest of a double click must not act on what is then there. */
export function ignoreStrayClicks(): void {
  let first: { target: EventTarget | null; visits: number } | undefined
  const onClick = (event: MouseEvent) => {
    const visits = visit.get().count
    if (event.detail <= 1) {
      first = { target: event.target, visits }
    } else if (first && first.visits !== visits && first.target !== event.target) {
      event.preventDefault()
      event.stopPropagation()
    }
  }
  addEventListener('mousedown', onClick, { capture: true })
  addEventListener('click', onClick, { capture: true })
}
