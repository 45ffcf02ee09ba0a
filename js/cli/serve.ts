/** `sidetrace serve`: the viewer on loopback. With paths it also hands out those logs, to whoever has the link. */

import { createHash, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { viewerPage } from '../node/module.js'
import { serveLogs } from '../node/serve-logs.js'
import { parseFlags, UsageError } from './common/options.js'
import { print, warn } from './common/output.js'
import { expandHome } from './common/paths.js'
import { homeFolders } from './home.js'
import { isPipe } from './pipes.js'
import { storedSecret } from './secret.js'

const HOST = '127.0.0.1'
/** A browser stores the page's settings and its kept library by port. */
const USUAL_PORT = 7433
/** Any other name is a web page's own, pointed here to read the logs. A tunnel may change the port. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i
const LINKS_NAMED = 3
const IF_TAKEN = [
  `If sidetrace is running already, its viewer is at http://${HOST}:${USUAL_PORT}/ or at the link that it printed.`,
  `--port N uses another, but your browser shows the library and the settings of ${USUAL_PORT} only on ${USUAL_PORT}.`,
]

type Handler = (request: IncomingMessage, response: ServerResponse) => void

export async function serve(args: string[]): Promise<void> {
  const options = { port: { type: 'string' }, home: { type: 'boolean' } } as const
  const { values, positionals } = parseFlags({ args, options, allowPositionals: true })
  const { port, home } = values
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536)) {
    throw new UsageError(`--port takes a number from 0 to 65535, not "${port}".`)
  }
  if (positionals.some(isPipe)) throw new UsageError('serve cannot read standard input or a pipe. Name a file.')
  const paths = [...positionals.map(expandHome), ...(home ? homeFolders(positionals.length > 0) : [])]
  const { handle, path } = paths.length > 0 ? await viewerWithLogs(paths) : { handle: viewerAlone(), path: '/' }

  const server = createServer((request, response) => {
    if (request.method === 'GET' || request.method === 'HEAD') handle(request, response)
    else send(response, 405, 'Only the viewer is served here.\n')
  })
  try {
    await listen(server, port === undefined ? USUAL_PORT : Number(port))
  } catch (error) {
    const cause = `Port ${port ?? USUAL_PORT} cannot be used (${(error as NodeJS.ErrnoException).code}).`
    if (port !== undefined) throw new Error(`${cause} Choose another.`)
    if (paths.length === 0) throw new AggregateError(IF_TAKEN, cause)
    await listen(server, 0)
    warn(`warning: ${cause} On this one the page lacks your settings, and a bookmark will not lead here.`)
  }
  await print(`The viewer is at http://${HOST}:${(server.address() as AddressInfo).port}${path} (Ctrl+C stops it)\n`)
}

async function listen(server: Server, port: number): Promise<void> {
  await once(server.listen(port, HOST), 'listening')
}

const pathOf = (request: IncomingMessage) => request.url?.split('?')[0] ?? ''

function send(response: ServerResponse, status: number, body: string): void {
  response.writeHead(status, {
    'Content-Type': `text/${status === 200 ? 'html' : 'plain'}; charset=utf-8`,
    'Cache-Control': 'no-cache',
    'X-Content-Type-Options': 'nosniff',
  })
  response.end(body)
}

function viewerAlone(): Handler {
  const page = viewerPage()
  return (request, response) => {
    if (['/', '/index.html'].includes(pathOf(request))) send(response, 200, page)
    else send(response, 404, 'Only the viewer is served here.\n')
  }
}

async function viewerWithLogs(paths: string[]): Promise<{ handle: Handler; path: string }> {
  const sendLogs = await serveLogs(paths, linkWarner())
  const secret = storedSecret()
  const page = pointedAt(viewerPage(), `/${secret}/logs`)
  const hash = (text: string) => createHash('sha256').update(text).digest()

  const handle: Handler = (request, response) => {
    response.setHeader('Referrer-Policy', 'no-referrer')
    response.setHeader('Cross-Origin-Resource-Policy', 'same-origin')
    response.setHeader('X-Frame-Options', 'DENY')
    const [, given = '', ...rest] = pathOf(request).split('/')
    const route = rest.join('/')
    if (!LOOPBACK_HOST.test(request.headers.host ?? '')) send(response, 403, `Open this as ${HOST} or localhost.\n`)
    else if (!timingSafeEqual(hash(given), hash(secret)))
      send(response, 403, 'Open the whole link that sidetrace printed.\n')
    else if (route === '') send(response, 200, page)
    else if (route === 'logs') sendLogs(request, response).catch(() => response.destroy())
    else send(response, 404, 'Only the viewer and the logs are served here.\n')
  }
  return { handle, path: `/${secret}/` }
}

/** One link to a folder can hide thousands of logs. */
function linkWarner(): (path: string) => void {
  let told = 0
  return (path) => {
    told++
    if (told <= LINKS_NAMED) warn(`warning: ${path} is not served, since a link leads out of the folder to it.`)
    if (told === 1) warn('To serve what a link leads to, name that place too.')
    if (told === LINKS_NAMED + 1) warn('There are more such files.')
  }
}

/** Lets the page reach this server, and tells it where the logs are. A page that it shares gets `data-policy` back. */
function pointedAt(page: string, logsPath: string): string {
  return page.replace(
    /(?<=<meta [^>]*http-equiv="Content-Security-Policy" )content="([^"]*)">/,
    (_, policy) =>
      `content="${policy}; connect-src 'self'" data-policy="${policy}"><meta name="sidetrace-logs" content="${logsPath}">`,
  )
}
