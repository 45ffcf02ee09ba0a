import { useState } from 'preact/hooks'
import type { Excerpt, Transcript } from 'sidetrace'
import { toRow } from '../state/route.js'
import { type BodyCache, useBody } from '../transcript/bodies.js'
import { Parts } from '../transcript/parts.js'
import { Section } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'

const FIRST_CHARS = 450

interface Props {
  title: string
  agentId: string
  excerpt: Excerpt
  transcript: Transcript | undefined
}

/** An agent's prompt or result: the report's excerpt, until the message itself has been read. */
export function Message({ title, agentId, excerpt, transcript }: Props) {
  const [cache] = useState<BodyCache>(() => new Map())
  const index = transcript?.indexOf(excerpt.rowId ?? '') ?? -1
  const { body } = useBody(transcript, index, cache, index >= 0)
  return (
    <Section title={title} aside={index >= 0 && <Go to={toRow(agentId, excerpt.rowId)}>In the transcript</Go>}>
      <div class="excerpt">
        {body ? <Parts name={`${title} of ${agentId}`} parts={body.parts} limit={FIRST_CHARS} /> : excerpt.text}
      </div>
    </Section>
  )
}
