import { Store, useStore } from '../state/store.js'

/** What the pointer is over in a chart, at its place in the window. */
export const tip = new Store<{ x: number; y: number; title: string; detail: string | null } | null>(null)

// What was under the pointer may be gone after either, without a `pointerleave`.
for (const type of ['click', 'wheel', 'keydown']) addEventListener(type, () => tip.set(null), { capture: true })

export function Tip() {
  const shown = useStore(tip)
  if (!shown) return null
  const side = shown.x > innerWidth / 2 ? { right: `${innerWidth - shown.x + 10}px` } : { left: `${shown.x + 10}px` }
  return (
    <div class="tip" role="tooltip" style={{ bottom: `${innerHeight - shown.y + 12}px`, ...side }}>
      <strong>{shown.title}</strong>
      {shown.detail && <div class="muted">{shown.detail}</div>}
    </div>
  )
}
