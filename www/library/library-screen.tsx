import { useMemo, useRef } from 'preact/hooks'
import type { Library, Session } from 'sidetrace'
import { cached, sum } from '../lib/collections.js'
import { count, plural, tokens, totalTokens } from '../lib/format.js'
import { FILTER_KEYS, here, navigate, route } from '../state/route.js'
import { useStore } from '../state/store.js'
import { useKeptScroll } from '../state/view.js'
import { Empty, Stat } from '../ui/blocks.js'
import { Tabs } from '../ui/controls.js'
import { Money } from '../ui/figures.js'
import { AgentTypes } from './agent-types.js'
import { Compare } from './compare.js'
import { DaysChart } from './days-chart.js'
import { matching } from './filter.js'
import { FilterBar } from './filter-bar.js'
import { SessionsTable } from './sessions-table.js'
import { SkillsMatrix, UnusedSkills } from './skills-matrix.js'

const overviewsIn = cached((library: Library) =>
  cached((sessions: readonly Session[]) => library.overview({ sessionIds: sessions.map(({ id }) => id) })),
)

export function LibraryScreen({ library, sessions }: { library: Library; sessions: readonly Session[] }) {
  const place = useStore(route)
  const shown = useMemo(() => matching(sessions, place), [sessions, ...FILTER_KEYS.map((key) => place[key])])
  const overview = overviewsIn(library)(shown)
  const projects = new Set(shown.flatMap(({ project }) => project ?? [])).size
  const tabs = [
    { id: 'sessions', title: 'Sessions', count: shown.length },
    { id: 'skills', title: 'Skills', count: overview.skills.length },
    { id: 'types', title: 'Agent types', count: overview.agentTypes.length },
    { id: 'compare', title: 'Compare' },
  ]
  const tab = tabs.find(({ id }) => id === place.list)?.id ?? 'sessions'

  const scroller = useRef<HTMLDivElement>(null)
  useKeptScroll(scroller, 'scroll')

  const content = () => {
    if (shown.length === 0) return <Empty title="No session matches">Loosen or clear the filters to see more.</Empty>
    if (tab === 'sessions') return <SessionsTable sessions={shown} />
    if (tab === 'types') return <AgentTypes types={overview.agentTypes} />
    if (tab === 'compare') return <Compare library={library} sessions={sessions} candidates={shown} place={place} />
    return (
      <>
        <SkillsMatrix skills={overview.skills} leadsToSessions />
        <UnusedSkills skills={overview.unusedSkills} />
      </>
    )
  }

  return (
    <div class="scroller" ref={scroller}>
      <div class="heading">
        <div>
          <h1>
            {shown.length < sessions.length && `${count(shown.length)} of `}
            {plural(sessions.length, 'session')}
          </h1>
          <p class="facts">
            {projects > 0 && <span>{plural(projects, 'project')}</span>}
            <span>Cost is an estimate at API prices, not a bill</span>
          </p>
        </div>
        <dl class="stats">
          <Stat label="Cost">
            <Money cost={overview.cost} inWords />
          </Stat>
          <Stat label="Tokens">{tokens(totalTokens(overview.usage))}</Stat>
          <Stat label="Agents">{count(sum(shown, ({ agents }) => agents.length))}</Stat>
          <Stat label="With findings">{count(sum(shown, ({ findings }) => Math.min(findings.length, 1)))}</Stat>
        </dl>
      </div>
      <DaysChart overview={overview} />
      <FilterBar sessions={sessions} filter={place} />
      <div class="tab-bar">
        <Tabs label="Library" tabs={tabs} current={tab} onSelect={(list) => navigate(here({ list }))} />
      </div>
      <div role="tabpanel" aria-label={tab}>
        {content()}
      </div>
    </div>
  )
}
