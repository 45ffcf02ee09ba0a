/** Bundles js/ into dist/browser and dist/node, and writes its types to dist/types. */

import { chmodSync, cpSync, readFileSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { compress, init } from '@bokuweb/zstd-wasm'
import { build } from 'esbuild'
import { ADDONS, isAddonCurrent } from './build-native.js'
import { buildNotices } from './build-notices.js'
import { CRATE_NOTICES, WASM_FILE } from './build-wasm.js'
import { isQuick } from './cargo.js'
import { root, runPackage } from './run.js'

const common = {
  absWorkingDir: root,
  bundle: true,
  target: 'es2022',
  logLevel: 'warning',
  legalComments: 'none',
}

const ZIP_LIBRARY = '@zip.js/zip.js/lib/zip-core-custom.js'
const WASM_GLUE = 'build/wasm/bindings.js'
/** What is imported with `import()`, each by the name of its file. A part has its own copy of what it imports. */
const PARTS = {
  report: 'js/cli/report.ts',
  views: 'js/cli/views/index.ts',
  serve: 'js/cli/serve.ts',
  statusline: 'js/cli/live/statusline.ts',
  hook: 'js/cli/live/hook.ts',
  welcome: 'js/cli/welcome.ts',
  opencode: 'js/input/opencode/store.ts',
}

const partsApart = {
  name: 'parts',
  setup(builder) {
    builder.onResolve({ filter: /\.js$/ }, ({ path, kind, resolveDir }) => {
      if (kind === 'entry-point') return undefined
      if (path === ZIP_LIBRARY) return { path: './zip.cjs', external: true }
      const source = resolve(resolveDir, path)
      if (source === join(root, WASM_GLUE)) return { path: WASM_GLUE, namespace: 'lazy' }
      const part = Object.keys(PARTS).find((name) => join(root, PARTS[name]) === source.replace(/js$/, 'ts'))
      return part && kind === 'dynamic-import' ? { path: `./${part}.cjs`, external: true } : undefined
    })
    // With the addon, the wasm's glue is never needed.
    builder.onLoad({ filter: /./, namespace: 'lazy' }, () => ({
      contents: "export const createBindings = () => require('./glue.cjs').createBindings()",
    }))
  },
}

export async function buildPackage() {
  for (const folder of ['browser', 'node', 'types'])
    rmSync(join(root, 'dist', folder), { recursive: true, force: true })
  await Promise.all([buildBrowser(), buildNode()])
  // A release puts the other systems' addons there too.
  if (isAddonCurrent())
    cpSync(ADDONS, join(root, 'dist/node'), { recursive: true, filter: (path) => !path.endsWith('stamp') })
  buildTypes()
  buildNotices(readFileSync(CRATE_NOTICES, 'utf8'))
}

/** Zstandard packs it a fifth smaller than gzip. */
async function packedWasm() {
  await init()
  return Buffer.from(compress(readFileSync(WASM_FILE), isQuick ? 1 : 19)).toString('base64')
}

async function buildBrowser() {
  const worker = await build({ ...common, entryPoints: ['js/browser/worker.ts'], minify: true, write: false })
  await build({
    ...common,
    entryPoints: ['js/index.ts'],
    outfile: 'dist/browser/index.js',
    format: 'esm',
    // Without whitespace the zip library's `webpackIgnore` and `@vite-ignore` comments would go, and bundlers would warn.
    minifyIdentifiers: true,
    minifySyntax: true,
    define: {
      PACKED_WASM: JSON.stringify(await packedWasm()),
      WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text),
      // The zip library asks for it in order to find its own workers, which are not used.
      'import.meta.url': '""',
    },
  })
}

async function buildNode() {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  const node = { ...common, platform: 'node' }
  await build({ ...node, entryPoints: ['js/node/index.ts'], outdir: 'dist/node', format: 'esm', splitting: true })
  // The command and the workers are CommonJS, which starts sooner. Each part is a file that is loaded when it is needed.
  await build({
    ...node,
    entryPoints: { ...PARTS, cli: 'js/cli/main.ts', worker: 'js/node/worker.ts', zip: ZIP_LIBRARY, glue: WASM_GLUE },
    external: ['./glue.cjs'],
    outdir: 'dist/node',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    // Node parses all of a file before it runs any.
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'ownUrl', VERSION: JSON.stringify(version) },
    banner: { js: `'use strict'\nconst ownUrl = require('node:url').pathToFileURL(__filename)` },
    plugins: [partsApart],
  })
  cpSync(WASM_FILE, join(root, 'dist/node/sidetrace.wasm'))
  chmodSync(join(root, 'dist/node/cli.cjs'), 0o755)
}

/** Only the files that the entry's types refer to are shipped. */
function buildTypes() {
  runPackage('typescript/bin/tsc', ['--project', 'js/tsconfig.json'])
  for (const name of ['index', 'api', 'model', 'display/programs']) {
    cpSync(join(root, `build/types/${name}.d.ts`), join(root, `dist/types/${name}.d.ts`))
  }
}
