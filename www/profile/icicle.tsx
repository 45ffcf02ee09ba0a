/** The profile as bars within bars. A click zooms in, and one on a bar that spans the width zooms back out to it. */

import { useRef } from 'preact/hooks'
import { categoryHint, classes, percent, plural, relativePath } from '../lib/format.js'
import { useWidth } from '../ui/hooks.js'
import { tip } from '../ui/tip.js'
import { toneOf } from './figures.js'
import type { Node } from './tree.js'

const LEVELS = 3
const LEVEL_PX = 30
/** Narrower bars are drawn as one. */
const LEAST_PX = 4
const LABEL_PX = 30
const CHAR_PX = 6.6

interface Bar {
  node: Node
  left: number
  width: number
  /** It stands for this many small ones, of which `node` is the largest. */
  merged?: number
}

interface Props {
  /** From the root to the node that fills the width. */
  line: readonly [Node, ...Node[]]
  show: (amount: number) => string
  /** The project that a node's path is shown from. */
  projectOf: (node: Node) => string | null
  onZoom: (path: readonly string[]) => void
}

export function Icicle({ line, show, projectOf, onZoom }: Props) {
  const box = useRef<HTMLFieldSetElement>(null)
  const width = useWidth(box)
  const [root, ...above] = line
  const zoomed = above.at(-1) ?? root
  const bars = [...above.map((node): Bar => ({ node, left: 0, width })), ...barsBelow(zoomed, 0, width)]

  const barOf = ({ node, left, width, merged }: Bar) => {
    const { path, label, category, amount } = node
    const style = { left: `${left}px`, top: `${(path.length - 1) * LEVEL_PX}px`, width: `${width}px` }
    const whole = node.isTarget ? relativePath(label, projectOf(node)) : label
    const title = merged ? plural(merged, 'smaller one') : whole
    const share = `${show(amount)}, ${percent((amount / root.amount) * 100)} of all`
    const hint = path.length === 1 ? categoryHint(category) : path.slice(0, -1).join(' › ')
    const pointing = {
      onPointerMove: ({ clientX: x, clientY: y }: PointerEvent) =>
        tip.set({ x, y, title, detail: merged ? null : [share, hint].filter(Boolean).join('. ') }),
      onPointerLeave: () => tip.set(null),
    }
    const key = JSON.stringify(path)
    if (merged) return <span key={key} class={`icicle-bar merged ${toneOf(category)}`} style={style} {...pointing} />
    const fits = (text: string) => text.length * CHAR_PX + 14 < width
    const text = node.isTarget && !fits(`${whole} ${show(amount)}`) ? (whole.split(/[\\/]/).at(-1) ?? whole) : whole
    return (
      <button
        key={key}
        type="button"
        class={classes('icicle-bar', toneOf(category), `level-${path.length}`)}
        style={style}
        aria-label={`${whole}, ${share}`}
        aria-pressed={node === zoomed}
        // The table below has every row, so the keyboard skips the bars that are too narrow for a name.
        tabIndex={width < LABEL_PX ? -1 : 0}
        onClick={() => onZoom(node === zoomed ? path.slice(0, -1) : path)}
        {...pointing}
      >
        {width >= LABEL_PX && <span class="clip">{text}</span>}
        {fits(`${text} ${show(amount)}`) && <span class="amount">{show(amount)}</span>}
      </button>
    )
  }

  return (
    <fieldset ref={box} class="icicle" aria-label="Icicle" style={{ height: `${LEVELS * LEVEL_PX}px` }}>
      {width > 0 && bars.map(barOf)}
    </fieldset>
  )
}

function barsBelow({ children, amount }: Node, start: number, width: number): Bar[] {
  const bars: Bar[] = []
  let left = start
  for (const [index, node] of children.entries()) {
    const own = (node.amount / amount) * width
    if (own < LEAST_PX) return [...bars, { node, left, width: start + width - left, merged: children.length - index }]
    bars.push({ node, left, width: own }, ...barsBelow(node, left, own))
    left += own
  }
  return bars
}
