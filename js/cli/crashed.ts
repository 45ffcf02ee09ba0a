/** Inputs that a crashed run left. Beside a good one, nothing else would show that they gave no session. */

import { statSync } from 'node:fs'
import { basename } from 'node:path'
import type { LibraryView } from '../api.js'
import type { Diagnostic } from '../model.js'
import { holdsLog } from '../node/list-logs.js'

export interface NamedInput {
  /** As the user would know it. */
  name: string
  source: string | File
}

const holdsNoLog = (name: string) => `${name} holds no log; it may be what a crashed run left`

/** A sentence for each. A folder without logs is common, so only a gate asks about folders. */
export async function crashedInputs(inputs: NamedInput[], library: LibraryView, isForGate: boolean): Promise<string[]> {
  const sentences: string[] = []
  for (const { name, source } of inputs) {
    const isFolder = typeof source === 'string' && statSync(source, { throwIfNoEntry: false })?.isDirectory()
    if ((isForGate || !isFolder) && !(await holdsLog(source))) sentences.push(holdsNoLog(name))
  }
  const isCut = ({ kind, sessionId, line }: Diagnostic) => kind === 'pending-line' && sessionId === null && line === 1
  const isTold = (path: string | null) => sentences.some((sentence) => path && sentence.includes(basename(path)))
  const notes = library.totals().diagnostics.filter(({ path }) => !isTold(path))
  // Without a gate, these are among the notices.
  const inFolders = notes.filter(({ kind }) => isForGate && kind === 'crashed-run')
  return [
    ...sentences,
    ...inFolders.map(({ path }) => holdsNoLog(path ?? 'a file')),
    ...notes.filter(isCut).map(({ path }) => `${path ?? 'a log'} ends inside its first record`),
  ]
}
