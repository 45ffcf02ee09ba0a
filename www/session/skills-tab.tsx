import { useMemo } from 'preact/hooks'
import type { Overview, Session, SkillUse } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { dollars } from '../lib/format.js'
import { SkillsMatrix, UnusedSkills } from '../library/skills-matrix.js'
import { WORK_HINT, WorkSetOff } from '../profile/skill-work.js'
import { navigate, toRow } from '../state/route.js'
import { Section } from '../ui/blocks.js'
import { SkillBadge } from '../ui/figures.js'
import { type Column, numberColumn, SortedTable } from '../ui/table.js'
import { textColumn, timeColumn } from './common-columns.js'

type Use = SkillUse & { agentId: string; via: string | null; isReload: boolean }

const COLUMNS: Column<Use>[] = [
  timeColumn((use) => use.timestamp),
  {
    title: 'Skill',
    width: 240,
    grow: 1.4,
    rank: (use) => use.canonicalName,
    cell: ({ canonicalName, source, ok, via }) => (
      <>
        <SkillBadge text={canonicalName} source={source} ok={ok} />
        {via && (
          <span class="muted clip rest" title={via}>
            via {via}
          </span>
        )}
      </>
    ),
  },
  {
    title: 'Loaded',
    width: 120,
    from: 480,
    rank: (use) => use.source,
    cell: ({ source, ok, isReload }) =>
      ok ? (
        <span class="muted">{isReload ? `${source} again` : source}</span>
      ) : (
        <span class="error">{source}, failed</span>
      ),
  },
  textColumn('Arguments', (use) => use.args, 760),
  { ...numberColumn('Cost to carry', 620, (use) => use.carryUsd, dollars), hint: 'With the loads that repeat it' },
  {
    title: 'Work set off',
    hint: WORK_HINT,
    width: 108,
    from: 720,
    isNumber: true,
    rank: (use) => use.work?.usd,
    cell: (use) => <WorkSetOff work={use.work} />,
  },
]

export function SkillsTab({ session, overview }: { session: Session; overview: Overview }) {
  const uses = useMemo(() => {
    const family = familyOf(session)
    const all = session.agents.flatMap(({ id, kind, skills }) => {
      const via = kind === 'main' ? null : [family.labelOf(id), family.noteOf(id)].filter(Boolean).join(', ')
      return (skills ?? []).flatMap((skill): Use[] => {
        const use = { ...skill, agentId: id, via, isReload: false }
        const again = { ...use, args: null, carryUsd: null, work: null, isReload: true }
        return [use, ...skill.reloads.map((reload) => ({ ...again, ...reload }))]
      })
    })
    return sorted(all, ({ timestamp }) => (timestamp ? Date.parse(timestamp) : null))
  }, [session])
  return (
    <>
      <SkillsMatrix skills={overview.skills} />
      <UnusedSkills skills={overview.unusedSkills} hasOffers={session.skillsOffered.length > 0} scope="this session" />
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
