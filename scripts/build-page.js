/** Builds the viewer into one file that needs no server and makes no request. */

import { createHash } from 'node:crypto'
import { readFile, writeFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { isMain } from './run.js'

const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url))

/** Writes `dist/index.html`. The package must have been built first. */
export async function buildPage() {
  const [template, code, style] = await Promise.all([
    readFile(inRoot('www/index.html'), 'utf8'),
    bundle('www/main.tsx'),
    bundle('www/styles/index.css'),
  ])
  // After a `<!--` in a script, the HTML parser would take a `<script` for a nested tag and miss the real end.
  const script = code.replace(/<(script)/gi, '\\x3C$1')
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)} 'wasm-unsafe-eval'`,
    `style-src ${hashOf(style)}`,
    'img-src data:',
    'worker-src blob:',
    "form-action 'none'",
    "base-uri 'none'",
  ].join('; ')
  const parts = { policy, script, style }
  const page = template.replace(/(?:\/\* )?%(policy|script|style)%(?: \*\/)?/g, (_, name) => parts[name])
  await writeFile(inRoot('dist/index.html'), page)
}

async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [inRoot(entry)],
    alias: { sidetrace: inRoot('dist/browser/index.js'), 'sidetrace-demo': inRoot('www/demo/index.js') },
    bundle: true,
    minify: true,
    format: 'esm',
    // The first releases with WebAssembly SIMD, `:has()` and `color-mix()`.
    target: ['chrome111', 'firefox121', 'safari16.4'],
    write: false,
  })
  return outputFiles[0].text.trim()
}

function hashOf(text) {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`
}

if (isMain(import.meta.url)) await buildPage()
