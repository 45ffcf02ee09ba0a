import { useMemo, useRef } from 'preact/hooks'
import type { Library, Session } from 'sidetrace'
import { AgentPanel } from '../agent/agent-panel.js'
import { sum } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { Plan } from '../profile/plan.js'
import { ProfileTab } from '../profile/profile-tab.js'
import { logs, whyNoTranscripts } from '../state/logs.js'
import { here, navigate, route } from '../state/route.js'
import { useStore } from '../state/store.js'
import { useKeptScroll } from '../state/view.js'
import { Empty } from '../ui/blocks.js'
import { Tabs } from '../ui/controls.js'
import { AgentsTab } from './agents-tab.js'
import { SearchBox, SearchResults } from './search.js'
import { SkillsTab } from './skills-tab.js'
import { Summary } from './summary.js'
import { TasksTab } from './tasks-tab.js'
import { ToolsTab } from './tools-tab.js'
import { VotesTab } from './votes-tab.js'

export function SessionScreen({ library, session }: { library: Library; session: Session }) {
  const place = useStore(route)
  const { isTextHidden } = useStore(logs)
  const scroller = useRef<HTMLDivElement>(null)
  useKeptScroll(scroller, 'scroll')
  const overview = useMemo(() => library.overview({ sessionIds: [session.id] }), [library, session])
  const summary = useMemo(() => <Summary session={session} overview={overview} />, [session, overview])
  const selection = useMemo(() => [session], [session])
  const selected = familyOf(session).find(place.agent)
  const whyNot = whyNoTranscripts(session)
  const find = isTextHidden ? undefined : place.find

  const tabs = [
    { id: 'agents', title: 'Agents', count: session.agents.length },
    { id: 'profile', title: 'Profile' },
    { id: 'skills', title: 'Skills', count: overview.skills.length },
    { id: 'tools', title: 'Tools', count: sum(overview.tools, ({ calls }) => calls) },
    { id: 'tasks', title: 'Tasks', count: session.tasks.length },
    ...(session.votes.length > 0 ? [{ id: 'votes', title: 'Votes', count: session.votes.length }] : []),
    ...(find ? [{ id: 'found', title: 'Found' }] : []),
  ]
  const tab = tabs.find(({ id }) => id === place.tab)?.id ?? 'agents'

  return (
    <div class="session">
      <div class="scroller" ref={scroller}>
        {summary}
        <div class="tab-bar">
          <Tabs
            label="Session"
            tabs={tabs}
            current={tab}
            onSelect={(id) => id === tab || navigate(here({ tab: id }))}
          />
          {whyNot === null ? (
            <SearchBox find={find} />
          ) : (
            <span class="faint small wide" title={whyNot}>
              No transcripts to search
            </span>
          )}
        </div>
        <div role="tabpanel" aria-label={tab}>
          {tab === 'agents' && <AgentsTab session={session} selected={selected} />}
          {tab === 'profile' && (
            <>
              <Plan library={library} sessions={selection} />
              <ProfileTab library={library} sessions={selection} session={session} agent={selected} />
            </>
          )}
          {tab === 'skills' && <SkillsTab session={session} overview={overview} />}
          {tab === 'tools' && <ToolsTab session={session} tools={overview.tools} />}
          {tab === 'tasks' && <TasksTab session={session} />}
          {tab === 'votes' && <VotesTab session={session} />}
          {tab === 'found' && whyNot && <Empty title="There is nothing to search">{whyNot}</Empty>}
          {tab === 'found' && !whyNot && find && (
            <SearchResults key={find} library={library} session={session} text={find} />
          )}
        </div>
      </div>
      {selected && <AgentPanel library={library} session={session} agent={selected} hasTranscripts={whyNot === null} />}
    </div>
  )
}
