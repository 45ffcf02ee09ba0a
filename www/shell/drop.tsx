/** The whole window takes a drop, on any screen. */

import { useEffect, useState } from 'preact/hooks'
import { classes } from '../lib/format.js'
import { logs } from '../state/logs.js'
import { addLogs, openLogs } from '../state/opening.js'
import { useStore } from '../state/store.js'

/** The share of the window, at its foot, where a drop does the other thing. The styles agree. */
const FOOT = 0.25

const TARGETS = {
  fresh: [['Drop to open']],
  open: [
    [
      'Drop to open',
      'A folder or a zip replaces the open logs. Single files, and an open session’s folder, are added.',
    ],
    ['Add to the open logs'],
  ],
  kept: [['Drop to update the kept library', 'Only new and changed files are read.'], ['Open without keeping']],
}

export function DropCover() {
  const [depth, setDepth] = useState(0)
  const [isAtFoot, setAtFoot] = useState(false)
  useStore(logs)
  useEffect(() => {
    const listening = new AbortController()
    const on = (
      type: 'dragenter' | 'dragleave' | 'dragover' | 'drop',
      act: (data: DataTransfer, isAtFoot: boolean) => void,
    ) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return
        event.preventDefault()
        act(event.dataTransfer, event.clientY > innerHeight * (1 - FOOT))
      }
      addEventListener(type, listener, { signal: listening.signal })
    }
    on('dragenter', () => setDepth((entered) => entered + 1))
    on('dragleave', () => setDepth((entered) => Math.max(entered - 1, 0)))
    on('dragover', (data, isAtFoot) => {
      data.dropEffect = 'copy'
      setAtFoot(isAtFoot)
    })
    on('drop', (data, isAtFoot) => {
      setDepth(0)
      const isAdded = { fresh: false, open: isAtFoot || belongsToOpenLogs(data), kept: !isAtFoot }[situation()]
      if (isAdded) void addLogs(data)
      else openLogs(data)
    })
    return () => listening.abort()
  }, [])
  if (depth === 0) return null
  const targets = TARGETS[situation()]
  return (
    <div class="drop-cover">
      {targets.map(([title, hint], at) => (
        <div key={title} class={classes('drop-target', (targets.length === 1 || at === Number(isAtFoot)) && 'pointed')}>
          <strong>{title}</strong>
          {hint}
        </div>
      ))}
    </div>
  )
}

/** Real logs are never mixed into the demo, or into a page that someone shared. */
function situation(): keyof typeof TARGETS {
  const { source, origin } = logs.get()
  if (!source || origin === 'demo' || origin === 'shared') return 'fresh'
  return source.kept ? 'kept' : 'open'
}

/** Single files, and a folder that is named after an open session and so holds the rest of it. */
function belongsToOpenLogs(data: DataTransfer): boolean {
  const entries = [...data.items].flatMap((item) => item.webkitGetAsEntry() ?? [])
  const isOfOpenSession = (name: string) => logs.get().summaries.some(({ id }) => id === name)
  return entries.every(({ isFile, name }) => (isFile ? !/\.zip$/i.test(name) : isOfOpenSession(name)))
}
