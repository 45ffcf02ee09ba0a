import { render } from 'preact'
import { parse } from 'sidetrace'
import { App } from './shell/app.js'
import { openAtStart } from './state/opening.js'
import { ignoreStrayClicks } from './ui/double-click.js'
import { catchLostFocus } from './ui/lost-focus.js'

void openAtStart()
ignoreStrayClicks()
catchLostFocus()

const root = document.body.appendChild(document.createElement('div'))
root.id = 'app'
render(<App />, root)

// Unpacks the wasm while the user looks for a folder. If that fails, the drop reports it.
setTimeout(() => parse([]).catch(() => {}), 100)
