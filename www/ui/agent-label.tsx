import type { Family } from '../lib/family.js'

/** An agent outside the tree: its label, and in the room that is left what else tells it apart. */
export function AgentLabel({ family, id }: { family: Family; id: string }) {
  const [label, note] = [family.labelOf(id), family.noteOf(id)]
  return (
    <span class="clip" title={note ? `${label}, ${note}` : label}>
      <span class="name">{label}</span> {note && <span class="faint">{note}</span>}
    </span>
  )
}
