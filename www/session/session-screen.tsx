import { useMemo } from 'preact/hooks'
import type { Library, Session } from 'sidetrace'
import { AgentPanel } from '../agent/agent-panel.js'
import { sum } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { logs } from '../state/logs.js'
import { here, navigate, route } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Tabs } from '../ui/controls.js'
import { AgentsTab, useArrangement } from './agents-tab.js'
import { SearchBox, SearchResults } from './search.js'
import { SkillsTab } from './skills-tab.js'
import { Summary } from './summary.js'
import { TasksTab } from './tasks-tab.js'
import { ToolsTab } from './tools-tab.js'
import { VotesTab } from './votes-tab.js'

export function SessionScreen({ library, session }: { library: Library; session: Session }) {
  const place = useStore(route)
  const { isTextHidden, origin } = useStore(logs)
  const arrangement = useArrangement()
  const overview = useMemo(() => library.overview({ sessionIds: [session.id] }), [session])
  const summary = useMemo(() => <Summary session={session} overview={overview} />, [session])
  const selected = familyOf(session).get(place.agent)
  const hasTranscripts = !isTextHidden && origin !== 'shared' && session.agents.some(({ files }) => files.length > 0)
  const find = hasTranscripts ? place.find : undefined

  const tabs = [
    { id: 'agents', title: 'Agents', count: session.agents.length },
    { id: 'skills', title: 'Skills', count: overview.skills.length },
    { id: 'tools', title: 'Tools', count: sum(overview.tools, ({ calls }) => calls) },
    { id: 'tasks', title: 'Tasks', count: session.tasks.length },
    ...(session.votes.length > 0 ? [{ id: 'votes', title: 'Votes', count: session.votes.length }] : []),
    ...(find ? [{ id: 'found', title: 'Found' }] : []),
  ]
  const tab = tabs.find(({ id }) => id === place.tab)?.id ?? 'agents'

  return (
    <div class="session">
      <div class="scroller">
        {summary}
        <div class="tab-bar">
          <Tabs label="Session" tabs={tabs} current={tab} onSelect={(id) => navigate(here({ tab: id }))} />
          {hasTranscripts && <SearchBox find={find} />}
        </div>
        <div role="tabpanel" aria-label={tab}>
          {tab === 'agents' && <AgentsTab session={session} selected={selected} arrangement={arrangement} />}
          {tab === 'skills' && <SkillsTab session={session} overview={overview} />}
          {tab === 'tools' && <ToolsTab session={session} tools={overview.tools} />}
          {tab === 'tasks' && <TasksTab session={session} />}
          {tab === 'votes' && <VotesTab session={session} />}
          {tab === 'found' && find && <SearchResults key={find} library={library} session={session} text={find} />}
        </div>
      </div>
      {selected && <AgentPanel library={library} session={session} agent={selected} hasTranscripts={hasTranscripts} />}
    </div>
  )
}
