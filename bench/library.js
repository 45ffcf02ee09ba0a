/** Builds the benchmark's library by repeating some logs under fresh ids. */

import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { countTokens, sum } from './reference.js'

const ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b(?:msg|req|toolu)_[0-9A-Za-z_]{16,}/g
const UUID_LENGTH = 36

/** The Claude Code projects in or below a folder, each as its files by path. */
export function readProjects(folder) {
  const projects = new Map()
  for (const name of readdirSync(folder, { recursive: true }).sort()) {
    const path = join(folder, name)
    const parts = path.split(sep)
    const at = parts.lastIndexOf('projects')
    if (at < 0 || parts.length < at + 3 || !/\.(jsonl|json|record)$/.test(name) || !statSync(path).isFile()) continue
    const project = parts.slice(0, at + 2).join(sep)
    if (!projects.has(project)) projects.set(project, {})
    projects.get(project)[relative(project, path)] = readFileSync(path)
  }
  if (projects.size === 0) throw new Error(`${folder} has no folder "projects" with Claude Code logs in or below it.`)
  return [...projects.values()]
}

/** A copy's number is written over four digits of each id: a group of a uuid, or what follows the prefix. */
function stamper(bytes) {
  const places = [...bytes.toString('latin1').matchAll(ID)].map(({ 0: id, index }) =>
    id.length === UUID_LENGTH && !id.includes('_') ? index + 19 : index + id.indexOf('_') + 1,
  )
  return (copy) => {
    const [stamped, stamp] = [Buffer.from(bytes), Buffer.from(copy.toString(16).padStart(4, '0'))]
    for (const place of places) stamped.set(stamp, place)
    return stamped
  }
}

/** Writes copies into `target`/projects, and gives their size and the usage that they hold. */
export function buildLibrary(projects, target, wanted) {
  const sources = projects.map((project) => {
    const files = Object.entries(project)
    const stampers = files.map(([name, bytes]) => [stamper(Buffer.from(name)), stamper(bytes)])
    const bytes = files.reduce((total, [, bytes]) => total + bytes.length, 0)
    return { stampers, bytes, usage: countTokens(files) }
  })
  const library = { path: target, bytes: 0, files: [], usage: sum([]) }
  for (let copy = 0; library.bytes < wanted.bytes; ) {
    // Projects of many small files sit a round out while the files run ahead of the bytes.
    const isCrowded = library.files.length / wanted.files > library.bytes / wanted.bytes
    const roomy = sources.filter((source) => source.bytes / source.stampers.length > wanted.bytes / wanted.files / 3)
    for (const { stampers, bytes, usage } of isCrowded && roomy.length > 0 ? roomy : sources) {
      if (library.bytes >= wanted.bytes) break
      copy += 1
      for (const [name, content] of stampers) {
        const path = join(target, 'projects', `project-${copy}`, name(copy).toString())
        mkdirSync(dirname(path), { recursive: true })
        writeFileSync(path, content(copy))
        utimesSync(path, 1.7e9 + copy * 3600, 1.7e9 + copy * 3600)
        library.files.push(path)
      }
      library.bytes += bytes
      library.usage = sum([library.usage, usage])
    }
  }
  return library
}
