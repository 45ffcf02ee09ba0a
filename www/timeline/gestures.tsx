import type { ComponentChildren, TargetedPointerEvent } from 'preact'
import { useRef, useState } from 'preact/hooks'
import type { Span } from './moments.js'
import { View } from './scale.js'

const LEAST_DRAG_PX = 4

interface Drag {
  box: DOMRect
  startX: number
  view: View
  /** On the axis a drag picks a range; on a lane it pans. */
  isPicking: boolean
  hasMoved: boolean
}

/** Turns wheels and drags over the lanes and the axis inside it into a new span of time. */
export function Gestures(props: { view: View; onChange: (span: Span | null) => void; children: ComponentChildren }) {
  const { view, onChange } = props
  const drag = useRef<Drag | null>(null)
  const [picked, setPicked] = useState<{ left: number; width: number } | null>(null)
  const surfaceOf = ({ target }: Event) => (target instanceof Element ? target.closest('.lane, .axis') : null)
  const shareAt = (x: number, box: DOMRect) => View.shareAt(x - box.left, box.width)

  const onWheel = (event: WheelEvent) => {
    const box = surfaceOf(event)?.getBoundingClientRect()
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX
    if (!box) return
    // A pinch on a trackpad arrives as a wheel with Ctrl, in much smaller steps than a mouse's.
    if (event.ctrlKey || event.metaKey) {
      const step = Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 30)
      onChange(view.zoomed(Math.exp(-step / 100), shareAt(event.clientX, box)))
    } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
      onChange(view.panned(sideways / box.width))
    } else return
    event.preventDefault()
  }

  const onPointerDown = (event: PointerEvent) => {
    const surface = event.button === 0 ? surfaceOf(event) : null
    const start = { startX: event.clientX, view, hasMoved: false }
    drag.current = surface && { ...start, box: surface.getBoundingClientRect(), isPicking: surface.matches('.axis') }
  }

  const onPointerMove = (event: TargetedPointerEvent<HTMLElement>) => {
    const now = drag.current
    if (!now || event.buttons === 0) return
    const moved = event.clientX - now.startX
    if (!now.hasMoved && Math.abs(moved) < LEAST_DRAG_PX) return
    now.hasMoved = true
    // Capturing also takes the closing click away from the row, so a drag selects nothing.
    event.currentTarget.setPointerCapture(event.pointerId)
    if (now.isPicking) {
      const left = Math.min(now.startX, event.clientX) - event.currentTarget.getBoundingClientRect().left
      setPicked({ left, width: Math.abs(moved) })
    } else onChange(now.view.panned(shareAt(now.startX, now.box) - shareAt(event.clientX, now.box)))
  }

  const onRelease = (event: PointerEvent) => {
    const now = drag.current
    drag.current = null
    setPicked(null)
    if (!now?.isPicking || !now.hasMoved || event.type === 'pointercancel') return
    const shares = [shareAt(now.startX, now.box), shareAt(event.clientX, now.box)]
    onChange(view.narrowed(Math.min(...shares), Math.max(...shares)))
  }

  return (
    <div
      class="gestures"
      onWheel={onWheel}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={onRelease}
      onPointerCancel={onRelease}
    >
      {props.children}
      {picked && <div class="picked" style={{ left: `${picked.left}px`, width: `${picked.width}px` }} />}
    </div>
  )
}
