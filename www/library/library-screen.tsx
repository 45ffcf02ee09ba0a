import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Library, LibraryView, SessionSummary } from 'sidetrace'
import { cached, sum } from '../lib/collections.js'
import { addCosts, count, plural, tokens, totalTokens } from '../lib/format.js'
import { Plan } from '../profile/plan.js'
import { ProfileTab } from '../profile/profile-tab.js'
import { CompareTab } from '../spend/compare-tab.js'
import { LimitsTab } from '../spend/limits-tab.js'
import { scoped } from '../spend/scope.js'
import { ScopeTags } from '../spend/scope-tags.js'
import { SpendTab } from '../spend/spend-tab.js'
import { logs } from '../state/logs.js'
import { FILTER_KEYS, here, navigate, route, visit } from '../state/route.js'
import { useStore } from '../state/store.js'
import { useKeptScroll } from '../state/view.js'
import { Empty, Section, Stat } from '../ui/blocks.js'
import { Go, Tabs } from '../ui/controls.js'
import { Money } from '../ui/figures.js'
import { AgentTypes } from './agent-types.js'
import { Compare } from './compare.js'
import { DaysChart } from './days-chart.js'
import { projectsIn, selection, shownValue } from './filter.js'
import { FilterBar } from './filter-bar.js'
import { Found, SearchAllBox } from './found.js'
import { FullestLink, fullestOf } from './fullest.js'
import { ofOneType } from './one-type.js'
import { SessionsTable } from './sessions-table.js'
import { LibrarySkills } from './skills-matrix.js'
import { warmUp } from './warm-up.js'

type Sessions = readonly SessionSummary[]

/** What the filters let through: the sessions, and the library under them as it is drawn and with its text. */
interface Chosen {
  library: LibraryView
  sessions: Sessions
  view: LibraryView
  source: LibraryView
}

const WHEN_READ = 'This is worked out when everything has been read.'
/** Less than the pause between two redraws of a library that is followed. */
const SETTLE_MS = 150

const overviewsIn = cached((library: LibraryView) =>
  cached((sessions: Sessions) => library.overview({ sessionIds: sessions.map(({ id }) => id) })),
)

/** The last selection, so that the way back from a session finds its figures worked out. */
const selectionsIn = cached((_: Sessions) => ({ filter: '', shown: [] as Sessions }))

export function LibraryScreen({ library, sessions }: { library: Library; sessions: Sessions }) {
  const place = useStore(route)
  const { source, isLoading, isTextHidden } = useStore(logs)
  const filter = JSON.stringify(FILTER_KEYS.map((key) => place[key]))
  const shown = useMemo(() => {
    const last = selectionsIn(sessions)
    if (last.filter !== filter) Object.assign(last, { filter, shown: selection(sessions, place) })
    return last.shown
  }, [sessions, filter])
  const chosen = useMemo(
    (): Chosen => ({
      library,
      sessions: shown,
      view: scoped(library, place),
      source: scoped(source ?? library, place),
    }),
    [library, shown, filter],
  )
  const profiled = useSettled(chosen, isLoading)
  // A kept library has its summaries before the rest, so until it is read only they are asked.
  const whole = profiled && overviewsIn(chosen.view)(shown)
  const type = place.type && shownValue('type', place.type)
  const overview = useMemo(() => (whole && type ? ofOneType(whole, shown, type) : whole), [whole, type])
  const fullest = useMemo(
    () => fullestOf((type ? (overview?.agentTypes ?? []) : shown).map((one) => one.fullest)),
    [shown, overview],
  )
  const cost = useMemo(() => addCosts(shown.map((session) => session.cost)), [shown])
  const projects = projectsIn(shown).size
  const search = isTextHidden ? undefined : place.search
  const tabs = [
    { id: 'sessions', title: 'Sessions', count: shown.length },
    { id: 'profile', title: 'Profile' },
    { id: 'spend', title: 'Spend' },
    ...(sessions.some(({ hasLimits }) => hasLimits) ? [{ id: 'limits', title: 'Limits' }] : []),
    { id: 'skills', title: 'Skills', count: overview?.skills.length },
    { id: 'types', title: 'Agent types', count: overview?.agentTypes.length },
    { id: 'compare', title: 'Compare' },
    ...(search ? [{ id: 'found', title: 'Found' }] : []),
  ]
  const tab = tabs.find(({ id }) => id === place.list)?.id ?? 'sessions'

  const scroller = useRef<HTMLDivElement>(null)
  useKeptScroll(scroller, 'scroll')

  // A tab that a link or a search opens must not begin above the view, or below it.
  const tabBar = useRef<HTMLDivElement>(null)
  const arrival = useRef(visit.get())
  useLayoutEffect(() => {
    const [area, bar] = [scroller.current, tabBar.current]
    if (!area || !bar || visit.get().isReturn || visit.get() === arrival.current) return
    const top = bar.getBoundingClientRect().top - area.getBoundingClientRect().top
    if (top < 0 || top > area.clientHeight * 0.7) area.scrollBy(0, top)
  }, [tab, search])

  const content = () => {
    if (shown.length === 0) return <NoMatch words={isTextHidden ? undefined : place.text?.trim()} />
    if (tab === 'sessions') return <SessionsTable sessions={shown} />
    if (tab === 'found' && search) return <Found library={library} sessions={shown} text={search} filter={filter} />
    if (!profiled || !overview) return <Empty title={WHEN_READ} />
    if (tab === 'profile') return <ProfileTab library={profiled.view} sessions={profiled.sessions} />
    if (tab === 'spend') return <SpendTab {...profiled} overview={overview} place={place} />
    if (tab === 'limits') return <LimitsTab {...profiled} library={library} place={place} />
    if (tab === 'skills') return <LibrarySkills overview={overview} shown={shown} sessions={sessions} />
    if (tab === 'types') return <AgentTypes overview={overview} sessions={sessions} />
    return (
      <CompareTab {...profiled} place={place}>
        <Compare library={library} sessions={sessions} candidates={shown} place={place} />
      </CompareTab>
    )
  }

  return (
    <div class="scroller library" ref={scroller}>
      <div class="heading">
        <div>
          <h1 tabIndex={-1}>
            {shown.length < sessions.length && `${count(shown.length)} of `}
            {plural(sessions.length, 'session')}
          </h1>
          <p class="facts">
            {projects > 0 && <span>{plural(projects, 'project')}</span>}
            <span>Cost is an estimate at API prices, not a bill</span>
            {type && <span>Totals and advice are of the whole sessions, not only of {type}</span>}
          </p>
        </div>
        <dl class="stats">
          <Stat label="Cost">
            <Money cost={cost} inWords />
          </Stat>
          <Stat label="Tokens">{tokens(sum(shown, ({ usage }) => totalTokens(usage)))}</Stat>
          <Stat label="Agents">{count(sum(shown, ({ agents }) => agents))}</Stat>
          {fullest && (
            <Stat label="Fullest agent" hint="The agent whose context came closest to its window">
              <FullestLink agent={fullest} />
            </Stat>
          )}
          <Stat label="Need a look" hint="Sessions with an error or a warning">
            {count(shown.filter(({ errors, warnings }) => errors + warnings > 0).length)}
          </Stat>
        </dl>
      </div>
      <FilterBar sessions={sessions} filter={place} />
      <ScopeTags library={library} place={place} />
      {shown.length > 0 && (
        <div class="library-top">
          {profiled ? (
            <Plan library={profiled.view} sessions={profiled.sessions} />
          ) : (
            <Section title="What to change">
              <p class="muted">{WHEN_READ}</p>
            </Section>
          )}
          {overview && <DaysChart overview={overview} />}
        </div>
      )}
      <div class="tab-bar" ref={tabBar}>
        <Tabs label="Library" tabs={tabs} current={tab} onSelect={(list) => navigate(here({ list }))} />
        {!isTextHidden && <SearchAllBox search={search} />}
      </div>
      <div role="tabpanel" aria-label={tab}>
        {content()}
      </div>
    </div>
  )
}

/**
 * The selection once it has stood still for a moment, since a profile is too much work for every key and every file
 * that is read. Null until everything has first been read.
 */
function useSettled(shown: Chosen, isLoading: boolean): Chosen | null {
  const [settled, setSettled] = useState(isLoading ? null : shown)
  // A later effect would let the timer of a selection that has been left still run.
  useLayoutEffect(() => {
    if (isLoading) return
    const leaving = new AbortController()
    const settle = async () => {
      if (!settled) await warmUp(shown.view, shown.sessions, leaving.signal)
      if (!leaving.signal.aborted) setSettled(shown)
    }
    const timer = setTimeout(settle, settled ? SETTLE_MS : 0)
    return () => {
      clearTimeout(timer)
      leaving.abort()
    }
  }, [shown, isLoading])
  // Text that has just been hidden must go at once.
  if (settled && settled.library !== shown.library) return isLoading ? null : shown
  return settled
}

function NoMatch({ words }: { words: string | undefined }) {
  return (
    <Empty title="No session matches">
      Loosen or clear the filters to see more.{' '}
      {words && (
        <Go to={here({ text: undefined, search: words, list: 'found' })}>Search the transcripts for “{words}”</Go>
      )}
    </Empty>
  )
}
