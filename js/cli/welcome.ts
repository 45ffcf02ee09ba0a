/** Bare `sidetrace` in a terminal: where the logs are, and what to try. It opens no file. */

import { existsSync } from 'node:fs'
import { programs } from '../display/programs.js'
import { printable } from './common/terminal.js'
import { usualFolders } from './home.js'

export function welcomeText(): string {
  const inHome = usualFolders().filter(({ path }) => existsSync(path))
  const inProject = programs
    .filter(({ folder, home }) => folder && !home && existsSync(folder))
    .map(({ name, folder }) => ({ name, path: folder }))
  const found = [...inHome, ...inProject]
  const input = [...(inHome.length > 0 ? ['--home'] : []), ...inProject.map(({ path }) => path)].join(' ')

  const places =
    found.length > 0
      ? ['These log folders are here. Nothing has been read yet.', ...columns(found.map((it) => [it.name, it.path]))]
      : ['None of the usual log folders is here:', ...columns(usualFolders().map((it) => [it.name, it.path]))]
  const commands = input
    ? [
        [`sidetrace ${input} --last 1`, "What the last session's agents did"],
        [`sidetrace ${input} --since 7d --profile`, 'What to change, from the last week'],
        [`sidetrace serve ${input}`, 'All of it in your browser'],
      ]
    : [
        ['sidetrace PATH', 'Read a folder or file of logs, or a zip'],
        ['sidetrace serve', 'Open the viewer, which has a demo'],
      ]
  const about = 'sidetrace shows what your coding agents did, what it cost and what to change.'
  return [about, '', ...places, '', 'Try', ...columns(commands), '', 'sidetrace --help has the rest.', ''].join('\n')
}

function columns(rows: string[][]): string[] {
  const width = Math.max(...rows.map(([left = '']) => left.length))
  return rows.map(([left = '', right = '']) => printable(`  ${left.padEnd(width)}  ${right}`))
}
