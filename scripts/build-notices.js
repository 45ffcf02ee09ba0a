/** Writes dist/NOTICES.txt: the licences of the libraries that are compiled or bundled into the product. */

import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { output, root } from './run.js'
import { WASM_TARGET } from './tools.js'

const BUNDLED = [
  'preact',
  'marked',
  'diff',
  'idb',
  '@tanstack/virtual-core',
  '@zip.js/zip.js',
  'fast-string-width',
  'fast-string-truncated-width',
]

/** Where a library offers a choice, the MIT licence. */
function notice(name, version, licence, folder) {
  const files = readdirSync(folder, { withFileTypes: true }).filter((it) => it.isFile() && /^licen[cs]e/i.test(it.name))
  const file = files.find((it) => /mit/i.test(it.name)) ?? files[0]
  return `== ${name} ${version} (${licence})\n\n${file ? readFileSync(join(folder, file.name), 'utf8').trim() : ''}\n\n`
}

export function crateNotices() {
  const tree = ['tree', '--locked', '--target', WASM_TARGET, '--edges', 'normal,no-proc-macro', '--prefix', 'none']
  const linked = new Set(
    output('cargo', tree)
      .split('\n')
      .slice(1)
      .map((line) => line.split(' ', 2).join(' ')),
  )
  const { packages } = JSON.parse(
    output('cargo', ['metadata', '--locked', '--format-version=1', '--filter-platform', WASM_TARGET]),
  )
  const crates = packages.filter(({ name, version }) => linked.has(`${name} v${version}`))
  return crates.map((it) => notice(it.name, it.version, it.license, dirname(it.manifest_path))).join('')
}

export function buildNotices(crates) {
  const packages = BUNDLED.map((name) => {
    const folder = join(root, 'node_modules', name)
    const { version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
    return notice(name, version, license, folder)
  })
  const head =
    'sidetrace contains these libraries. Its prices are from genai-prices (MIT), by Pydantic Services Inc.\n\n'
  writeFileSync(join(root, 'dist/NOTICES.txt'), head + packages.join('') + crates)
}
