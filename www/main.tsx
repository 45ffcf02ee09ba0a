import { render } from 'preact'
import { parse } from 'sidetrace'
import { App } from './shell/app.js'
import { openDemo, openShared } from './state/logs.js'
import { sharedReport } from './state/page.js'
import { route } from './state/route.js'

if (sharedReport) openShared(sharedReport)
else if (route.get().demo) openDemo()

const root = document.body.appendChild(document.createElement('div'))
root.id = 'app'
render(<App />, root)

// Unpacks the wasm while the user looks for a folder. If that fails, the drop reports it.
setTimeout(() => parse([]).catch(() => {}), 100)
