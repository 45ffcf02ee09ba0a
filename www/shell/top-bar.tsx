import type { SessionSummary } from 'sidetrace'
import { plural } from '../lib/format.js'
import { projectsIn, realValue } from '../library/filter.js'
import { dialog } from '../state/dialog.js'
import { logs, setFollowing, setTextHidden } from '../state/logs.js'
import { route, toLibrary, withoutFilters } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Go, IconButton, Switch } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'

export function TopBar({ session }: { session: SessionSummary | undefined }) {
  const { library, summaries, report, kept, isLoading, isFollowing, origin, isTextHidden } = useStore(logs)
  // The links keep the library's filters, which are in the route.
  useStore(route)
  const notes = report?.diagnostics.filter(({ severity }) => severity !== 'info').length ?? 0
  return (
    <header class="top-bar">
      <span class="brand">
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d="M2 3h12M5 8h6" />
          <path d="M9 13h4" />
        </svg>
        <span class={library ? 'wide' : undefined}>sidetrace</span>
      </span>
      {library && (
        <nav class="crumbs" aria-label="Place">
          <Go to={toLibrary()}>Sessions</Go>
          {session?.project && (
            <Go
              class="wide clip"
              to={toLibrary({ ...withoutFilters(), list: undefined, project: realValue('project', session.project) })}
            >
              {projectsIn(summaries).get(session.project)}
            </Go>
          )}
          {origin === 'demo' && <span class="tag wide">Invented demo</span>}
          {origin === 'shared' && <span class="tag wide">Shared report</span>}
        </nav>
      )}
      <span class="spacer" />
      {library && origin !== 'shared' && (
        <Switch label="Follow" hint="Keep reading as the logs grow" isOn={isFollowing} onChange={setFollowing} />
      )}
      <Switch
        label="Hide text"
        hint="Show only structure and numbers, for a screenshot"
        isOn={isTextHidden}
        onChange={setTextHidden}
      />
      {library && (
        <>
          <button
            type="button"
            class="quiet"
            title="What was read"
            disabled={!report || isLoading}
            onClick={() => dialog.set('diagnostics')}
          >
            <Icon name={notes > 0 ? 'warning' : 'info'} tone={notes > 0 ? 'warning' : undefined} />
            <span class={notes > 0 ? 'wide-label' : 'unseen'}>
              {notes > 0 ? plural(notes, 'note') : 'What was read'}
            </span>
          </button>
          {(origin === 'files' || origin === 'kept') && (
            <button type="button" class="quiet" title="Keep on this device" onClick={() => dialog.set('keep')}>
              <Icon name="kept" tone={kept?.error ? 'error' : kept ? 'running' : undefined} />
              <span class="wide-label">{kept?.stored ? 'Kept' : 'Keep'}</span>
            </button>
          )}
          <button type="button" class="quiet" onClick={() => dialog.set('share')}>
            <Icon name="share" />
            <span class="wide-label">Share</span>
          </button>
          <button type="button" class="quiet" onClick={() => dialog.set('open')}>
            <Icon name="folder" />
            <span class="wide-label">Open other logs</span>
          </button>
        </>
      )}
      <IconButton icon="settings" label="Settings" onClick={() => dialog.set('settings')} />
    </header>
  )
}
