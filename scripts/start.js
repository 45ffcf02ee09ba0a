/** `npm start`: builds what the page needs, then runs `sidetrace serve`. */

import { buildAll } from './build.js'

await buildAll({ buildsAddon: false })
process.argv.splice(2, 0, 'serve')
await import('../dist/node/cli.cjs')
