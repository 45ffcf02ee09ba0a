/** What is public is a promise, so a change to it must be made on purpose: `UPDATE_SNAPSHOTS=1 npm test`. */

import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { cli, inRoot, opened, projects, shopSession } from '../support/node.js'

const read = (path) => readFileSync(inRoot(path), 'utf8').replaceAll('\r\n', '\n')
const withoutComments = (source) => source.replace(/^ *\/\*\*[\s\S]*?\*\/\n|^ *\/\/.*\n/gm, '').trim()

/** The crate's items outside `model`, whose fields the TypeScript types already record. */
function rustItems() {
  const exported = read('src/lib.rs').match(/^pub (use|mod) .*/gm)
  const files = ['formats', 'library', 'reader', 'analysis/overview', 'model/timestamp']
  const functions = files.flatMap((name) => read(`src/${name}.rs`).match(/^ *pub fn [^{]*/gm))
  return [...exported, ...functions.map((text) => text.trim().replace(/\s+/g, ' '))].join('\n')
}

test('the public API is the recorded one', async (t) => {
  const { exports, bin } = JSON.parse(read('package.json'))
  const library = await opened(t, projects(t, shopSession()))
  const status = JSON.parse(cli(['statusline', '--json'], { input: '{}' }).stdout)
  const sections = {
    Entries: JSON.stringify({ exports, bin }),
    'Values in Node': Object.keys(await import('sidetrace')).join(' '),
    'Values in a browser': Object.keys(await import('../../dist/browser/index.js')).join(' '),
    'Commands and flags': cli(['--help'])
      .stdout.match(/(?<=^ {2}(-\w, )?)(--[\w-]+( [A-Z]+)?|sidetrace .*?(?= {2}))/gm)
      .join('\n'),
    'Status line': JSON.stringify(status),
    'CSV columns': ['agents-csv', 'skills-csv']
      .map((format) => library.export(format).slice(1).split('\r')[0])
      .join('\n'),
    Types: ['index', 'api', 'model'].map((name) => withoutComments(read(`dist/types/${name}.d.ts`))).join('\n'),
    Rust: rustItems(),
  }
  const found = Object.entries(sections)
    .map(([title, text]) => `# ${title}\n${text}\n`)
    .join('\n')
  if (process.env.UPDATE_SNAPSHOTS) writeFileSync(inRoot('tests/fixtures/public-api.txt'), found)
  assert.equal(found, read('tests/fixtures/public-api.txt'))
})
