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
  'fzstd',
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

/** Those of the wasm, and those of the addon on any system. */
export function crateNotices() {
  const linkedInto = (name, target) => {
    const flags = ['--package', name, '--target', target, '--edges', 'normal,no-proc-macro', '--prefix', 'none']
    return output('cargo', ['tree', '--locked', ...flags]).split('\n')
  }
  const lines = [...linkedInto('sidetrace', WASM_TARGET), ...linkedInto('sidetrace-native', 'all')]
  const linked = new Set(lines.map((line) => line.split(' ', 2).join(' ')))
  const { packages } = JSON.parse(output('cargo', ['metadata', '--locked', '--format-version=1']))
  const crates = packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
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
