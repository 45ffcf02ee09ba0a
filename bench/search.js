/** Search of everything, against loading the same library, in one Node process. */

import assert from 'node:assert/strict'
import { median, showTime } from './measure.js'

/** One that few logs hold, where the prefilter decides, and one that nearly all do, where it cannot help. */
const WORDS = ['throttle', 'error']
const SESSIONS_CHECKED = 40

async function searchAll(library, word) {
  const began = performance.now()
  const counts = new Map()
  let first
  for await (const { sessionId } of library.searchAll(word)) {
    first ??= performance.now() - began
    counts.set(sessionId, (counts.get(sessionId) ?? 0) + 1)
  }
  return { total: performance.now() - began, first, counts }
}

/** The search of one session has no prefilter. */
async function checkHits(library, word, counts) {
  const ids = library.summaries.map(({ id }) => id)
  const step = Math.ceil(ids.length / SESSIONS_CHECKED)
  for (const id of ids.filter((_, at) => at % step === 0)) {
    let count = 0
    for await (const _ of library.search(id, word)) count += 1
    assert.equal(counts.get(id) ?? 0, count, `hits for "${word}" in ${id}`)
  }
}

export async function search({ logs, usage }) {
  const { open } = await import('../dist/node/index.js')
  const [loads, searches] = [[], WORDS.map(() => [])]
  let sessions
  for (let round = 0; round < 3; round++) {
    const began = performance.now()
    const library = await open(logs)
    try {
      await library.ready
      sessions = library.summaries.length
      loads.push(performance.now() - began)
      assert.deepEqual(library.totals().usage, usage, 'the totals differ from the reference counter')
      for (const [at, word] of WORDS.entries()) searches[at].push(await searchAll(library, word))
      for (const [at, word] of round === 0 ? WORDS.entries() : [])
        await checkHits(library, word, searches[at][0].counts)
    } finally {
      library.close()
    }
  }

  const load = median(loads)
  for (const [at, word] of WORDS.entries()) {
    const [total, first] = ['total', 'first'].map((name) => median(searches[at].map((run) => run[name])))
    const remark = `hits in ${searches[at][0].counts.size} of ${sessions} sessions`
    showTime(`Search of everything for "${word}", against loading`, total, load, 1, remark)
    if (first) showTime('Its first hit', first, load, 0.2)
  }
}
