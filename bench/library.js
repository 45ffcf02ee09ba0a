/** Builds the benchmark's libraries by repeating some logs under fresh ids, each time a day earlier. */

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { say } from '../scripts/run.js'
import { inventCodexHomes, inventProjects } from './invent.js'
import { megabytes } from './measure.js'
import { countClaudeCode, countCodex, sum } from './reference.js'

const ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b(?:msg|req|toolu|resp)_[0-9A-Za-z_]{16,}/g
const DAY = /\d{4}-\d\d-\d\d(?=T\d\d:)/g
const UUID_LENGTH = 36
const FILES_PER_GIGABYTE = 5000

/** A set is some logs that belong together, as their bytes by path. `depth` is how far its folder lies below `home`. */
export const CLAUDE_CODE = {
  name: 'claude-code',
  home: 'projects',
  depth: 1,
  isLog: (path) => /\.(jsonl|json|record)$/.test(path),
  invent: inventProjects,
  count: countClaudeCode,
  place: (copy, path) => join(`project-${copy}`, path),
}

export const CODEX = {
  name: 'codex',
  home: '.codex',
  depth: 0,
  isLog: (path) => /rollout-[^/\\]+\.jsonl$/.test(path),
  invent: inventCodexHomes,
  count: countCodex,
  place: (_, path) => path,
}

function readSets(program, folder) {
  const sets = new Map()
  for (const name of folder ? readdirSync(folder, { recursive: true }).sort() : []) {
    const path = join(folder, name)
    const parts = path.split(sep)
    const inside = parts.lastIndexOf(program.home) + 1 + program.depth
    if (inside <= program.depth || inside >= parts.length || !program.isLog(path) || !statSync(path).isFile()) continue
    const key = parts.slice(0, inside).join(sep)
    sets.set(key, { ...sets.get(key), [parts.slice(inside).join(sep)]: readFileSync(path) })
  }
  return [...sets.values()]
}

const earlier = (day, days) => new Date(Date.parse(day) - days * 86_400_000).toISOString().slice(0, 10)

/** A copy's number is written over four digits of each id: a group of a uuid, or what follows the prefix. */
function stamper(bytes) {
  const text = bytes.toString('latin1')
  const days = [...text.matchAll(DAY)].filter(([day]) => Date.parse(day))
  const places = [...text.matchAll(ID)].map(({ 0: id, index }) =>
    id.length === UUID_LENGTH && !id.includes('_') ? index + 19 : index + id.indexOf('_') + 1,
  )
  return (copy, daysBack) => {
    const [stamped, stamp] = [Buffer.from(bytes), Buffer.from(copy.toString(16).padStart(4, '0'))]
    for (const place of places) stamped.set(stamp, place)
    for (const { 0: day, index } of days) stamped.write(earlier(day, daysBack), index)
    return stamped
  }
}

/** Sets that the reference counter does not take on are left out. */
function prepare(program, sets) {
  return sets.flatMap((set) => {
    const files = Object.entries(set)
    const usage = program.count(files)
    const stampers = files.map(([name, bytes]) => [stamper(Buffer.from(name)), stamper(bytes)])
    return usage ? { stampers, bytes: files.reduce((total, [, bytes]) => total + bytes.length, 0), usage } : []
  })
}

function writeCopies(program, sources, logs, gigabytes) {
  const library = { bytes: 0, files: 0, usage: sum([]) }
  const roomy = sources.filter((source) => source.bytes / source.stampers.length > 1e9 / FILES_PER_GIGABYTE / 3)
  for (let copy = 0, round = 0; library.bytes < gigabytes * 1e9; round++) {
    // Sets of many small files sit a round out while the files run ahead of the bytes.
    const isCrowded = library.files / FILES_PER_GIGABYTE > library.bytes / 1e9
    for (const { stampers, bytes, usage } of isCrowded && roomy.length > 0 ? roomy : sources) {
      if (library.bytes >= gigabytes * 1e9) break
      copy += 1
      for (const [name, content] of stampers) {
        const path = join(logs, program.place(copy, name(copy, round).toString()))
        mkdirSync(dirname(path), { recursive: true })
        writeFileSync(path, content(copy, round))
        utimesSync(path, 1.7e9 + copy * 3600, 1.7e9 + copy * 3600)
      }
      library.files += stampers.length
      library.bytes += bytes
      library.usage = sum([library.usage, usage])
    }
  }
  return library
}

/**
 * Gives a library below `data`, with its size and the usage that it holds. `logs` is the program's folder inside
 * `path`. One that was made earlier from the same folder is used again.
 */
export function ensureLibrary(program, folder, gigabytes, data) {
  const path = join(data, `${program.name}-${Math.round(gigabytes * 1000)}`)
  const [logs, record] = [join(path, program.home), join(path, 'library.json')]
  const known = existsSync(record) && JSON.parse(readFileSync(record, 'utf8'))
  if (known && known.folder === folder) return { ...known, path, logs }

  rmSync(path, { recursive: true, force: true })
  const real = prepare(program, readSets(program, folder))
  const library = writeCopies(program, real.length > 0 ? real : prepare(program, program.invent()), logs, gigabytes)
  writeFileSync(record, JSON.stringify({ ...library, folder }))
  const source = real.length > 0 ? `${real.length} sets in ${folder}` : 'invented logs'
  say(`built ${megabytes(library.bytes)} of ${program.name} in ${library.files} files, from ${source}`)
  return { ...library, path, logs }
}
