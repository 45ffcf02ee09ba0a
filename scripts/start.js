/** `npm start`: builds everything, then runs `sidetrace serve`. */

import { buildAll } from './build.js'

await buildAll()
process.argv.splice(2, 0, 'serve')
await import('../dist/node/cli.cjs')
