import type { ComponentChildren } from 'preact'
import { useEffect, useErrorBoundary, useMemo } from 'preact/hooks'
import type { Library, SessionSummary } from 'sidetrace'
import { messageOf } from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { LibraryScreen } from '../library/library-screen.js'
import { SessionScreen } from '../session/session-screen.js'
import { logs } from '../state/logs.js'
import { closeLogs, isStarting } from '../state/opening.js'
import { route, toLibrary } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Empty } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Tip } from '../ui/tip.js'
import { Dialogs } from './dialogs.js'
import { DropCover } from './drop.js'
import { Notices } from './notices.js'
import { Reading, ReadingScreen } from './reading.js'
import { StartScreen } from './start-screen.js'
import { TopBar } from './top-bar.js'

export function App() {
  const { summaries, library, isLoading, isFollowing, isTextHidden } = useStore(logs)
  const place = useStore(route)
  const isBlank = useStore(isStarting)
  const session = place.session ? summaries.find(({ id }) => id === place.session) : undefined
  // A lone session will open by itself, so the library is not flashed before it.
  const isWaiting = isLoading && !session && (summaries.length < 2 || place.session !== undefined)

  const title = session ? `${titleOf(session)} · sidetrace` : 'sidetrace'
  useEffect(() => {
    document.title = title
  }, [title])

  const screen = () => {
    if (isWaiting) return <ReadingScreen />
    if (!library) return isBlank ? null : <StartScreen />
    if (session) return <WholeSession key={session.id} library={library} summary={session} />
    if (summaries.length > 0) return <LibraryScreen key={isTextHidden} library={library} sessions={summaries} />
    return (
      <Empty title="No logs here yet">
        {isFollowing ? 'A session appears as soon as it is written.' : 'Switch on Follow to wait for them.'}
      </Empty>
    )
  }

  return (
    <>
      <TopBar session={session} />
      <main>
        {isLoading && !isWaiting && <Reading />}
        <Notices />
        <Guard key={library && (session?.id ?? 'library')} isSession={session !== undefined}>
          {screen()}
        </Guard>
      </main>
      <Dialogs session={session} />
      <Tip />
      <DropCover />
    </>
  )
}

/** The one place where a screen is handed a whole session. */
function WholeSession({ library, summary }: { library: Library; summary: SessionSummary }) {
  // A kept library lists its sessions before it has them whole.
  const { isLoading } = useStore(logs)
  const session = useMemo(() => library.session(summary.id), [library, summary, isLoading])
  return session ? <SessionScreen library={library} session={session} /> : <Empty title="Reading the session…" />
}

/** A screen that fails, as on a session too large to hold, leaves the logs open and the other screens working. */
function Guard({ isSession, children }: { isSession: boolean; children: ComponentChildren }) {
  const [error] = useErrorBoundary()
  if (!error) return children
  return (
    <Empty title={isSession ? 'This session cannot be shown' : 'These logs cannot be shown'}>
      {messageOf(error)}{' '}
      {isSession ? (
        <Go to={toLibrary()}>Back to the sessions</Go>
      ) : (
        <button type="button" class="link" onClick={closeLogs}>
          Start again
        </button>
      )}
    </Empty>
  )
}
