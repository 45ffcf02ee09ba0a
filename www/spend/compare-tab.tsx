import type { ComponentChildren, ComponentProps } from 'preact'
import { here, navigate } from '../state/route.js'
import { Choice } from '../ui/controls.js'
import { CompareSelections } from './compare-selections.js'

const MODES = ['two sessions', 'two selections'] as const

/** `children` compare two sessions. */
export function CompareTab({
  children,
  ...props
}: ComponentProps<typeof CompareSelections> & { children: ComponentChildren }) {
  const { split } = props.place
  const choose = (mode: string) => navigate(here({ split: mode === 'two sessions' ? undefined : (split ?? 'date') }))
  return (
    <>
      <div class="toolbar">
        <Choice label="Compare" options={MODES} value={split ? 'two selections' : 'two sessions'} onChange={choose} />
      </div>
      {split ? <CompareSelections {...props} /> : children}
    </>
  )
}
