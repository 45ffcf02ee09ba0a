import { useMemo } from 'preact/hooks'
import type { Overview, Session, SkillUse } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { dollars } from '../lib/format.js'
import { SkillsMatrix, UnusedSkills } from '../library/skills-matrix.js'
import { navigate, toRow } from '../state/route.js'
import { Section } from '../ui/blocks.js'
import { SkillBadge } from '../ui/figures.js'
import { type Column, numberColumn, SortedTable } from '../ui/table.js'
import { textColumn, timeColumn } from './common-columns.js'

type Use = SkillUse & { agentId: string; via: string | null }

const COLUMNS: Column<Use>[] = [
  timeColumn((use) => use.timestamp),
  {
    title: 'Skill',
    width: 240,
    grow: 0.4,
    rank: (use) => use.skill,
    cell: ({ skill, source, ok, via }) => (
      <>
        <SkillBadge text={skill} source={source} ok={ok} />
        {via && <span class="muted clip">via {via}</span>}
      </>
    ),
  },
  {
    title: 'Loaded',
    width: 120,
    rank: (use) => use.source,
    cell: ({ source, ok }) => <span class={ok ? 'muted' : 'error'}>{ok ? source : `${source}, failed`}</span>,
  },
  textColumn('Arguments', (use) => use.args, 760),
  numberColumn('Est. cost to carry', 620, (use) => use.carryUsd, dollars),
]

export function SkillsTab({ session, overview }: { session: Session; overview: Overview }) {
  const uses = useMemo(() => {
    const all = session.agents.flatMap(({ id, kind, skills }) => {
      const via = kind === 'main' ? null : familyOf(session).labelOf(id)
      return (skills ?? []).map((use): Use => ({ ...use, agentId: id, via }))
    })
    return sorted(all, ({ timestamp }) => (timestamp ? Date.parse(timestamp) : null))
  }, [session])
  return (
    <>
      <SkillsMatrix skills={overview.skills} />
      <UnusedSkills skills={overview.unusedSkills} />
      {uses.length > 0 && (
        <Section title="Every use, in time order">
          <SortedTable
            label="Skill uses"
            columns={COLUMNS}
            items={uses}
            onOpen={(use) => navigate(toRow(use.agentId, use.rowId ?? use.toolUseId))}
          />
        </Section>
      )}
    </>
  )
}
