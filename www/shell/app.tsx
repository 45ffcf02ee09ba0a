import { useEffect, useErrorBoundary, useState } from 'preact/hooks'
import { messageOf } from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { LibraryScreen } from '../library/library-screen.js'
import { SessionScreen } from '../session/session-screen.js'
import { closeLogs, logs, notice, openLogs } from '../state/logs.js'
import { route } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Empty } from '../ui/blocks.js'
import { IconButton } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'
import { Tip } from '../ui/tip.js'
import { Dialogs } from './dialogs.js'
import { Reading, ReadingScreen } from './reading.js'
import { StartScreen } from './start-screen.js'
import { TopBar } from './top-bar.js'

export function App() {
  const { sessions, library, isLoading } = useStore(logs)
  const place = useStore(route)
  const message = useStore(notice)
  const isDragging = useDrop()
  const [crash, recover] = useErrorBoundary()
  const session = place.session ? sessions.find(({ id }) => id === place.session) : undefined
  // A lone session will open by itself, so the library is not flashed before it.
  const isWaiting = isLoading && !session && (sessions.length < 2 || place.session !== undefined)

  const title = session ? `${titleOf(session)} · sidetrace` : 'sidetrace'
  useEffect(() => {
    document.title = title
  }, [title])

  const screen = () => {
    if (crash) return <Crash error={crash} onRestart={recover} />
    if (isWaiting) return <ReadingScreen />
    if (!library) return <StartScreen />
    if (session) return <SessionScreen key={session.id} library={library} session={session} />
    return <LibraryScreen library={library} sessions={sessions} />
  }

  return (
    <>
      <TopBar session={session} />
      <main>
        {isLoading && !isWaiting && <Reading />}
        {message && (
          <div class="notice" role="alert">
            <Icon name="info" />
            <span>{message}</span>
            <IconButton icon="close" label="Dismiss" onClick={() => notice.set(null)} />
          </div>
        )}
        {screen()}
      </main>
      <Dialogs session={session} />
      <Tip />
      {isDragging && <div class="drop-cover">Drop to open</div>}
    </>
  )
}

/** The whole window takes a drop, on any screen. Returns whether files are held over it. */
function useDrop(): boolean {
  const [depth, setDepth] = useState(0)
  useEffect(() => {
    const listening = new AbortController()
    const on = (type: 'dragenter' | 'dragleave' | 'dragover' | 'drop', act: (data: DataTransfer) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return
        event.preventDefault()
        act(event.dataTransfer)
      }
      addEventListener(type, listener, { signal: listening.signal })
    }
    on('dragenter', () => setDepth((entered) => entered + 1))
    on('dragleave', () => setDepth((entered) => Math.max(entered - 1, 0)))
    on('dragover', (data) => {
      data.dropEffect = 'copy'
    })
    on('drop', (data) => {
      setDepth(0)
      openLogs(data)
    })
    return () => listening.abort()
  }, [])
  return depth > 0
}

function Crash({ error, onRestart }: { error: unknown; onRestart: () => void }) {
  const restart = () => {
    closeLogs()
    onRestart()
  }
  return (
    <Empty title="The viewer could not draw this">
      {messageOf(error)}{' '}
      <button type="button" class="link" onClick={restart}>
        Start again
      </button>
    </Empty>
  )
}
