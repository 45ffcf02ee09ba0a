/** `sidetrace serve`: the viewer on loopback. It serves one page and reads nothing else. */

import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { viewerPage } from '../node/module.js'
import { parseFlags, UsageError } from './options.js'

const HOST = '127.0.0.1'
/** A fixed port keeps the page's stored settings from one start to the next. */
const USUAL_PORT = 7433

export async function serve(args: string[]): Promise<void> {
  const { port } = parseFlags({ args, options: { port: { type: 'string' } } }).values
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536)) {
    throw new UsageError(`--port takes a number from 0 to 65535, not "${port}".`)
  }
  const page = viewerPage()
  const server = createServer((request, response) => {
    const isRead = request.method === 'GET' || request.method === 'HEAD'
    const isPage = ['/', '/index.html'].includes(request.url?.split('?')[0] ?? '')
    response.writeHead(isRead ? (isPage ? 200 : 404) : 405, {
      'Content-Type': `text/${isRead && isPage ? 'html' : 'plain'}; charset=utf-8`,
      'Cache-Control': 'no-cache',
      'X-Content-Type-Options': 'nosniff',
    })
    response.end(isRead && isPage ? page : 'Only the viewer is served here.\n')
  })
  try {
    await listen(server, port === undefined ? USUAL_PORT : Number(port))
  } catch (error) {
    if (port !== undefined)
      throw new Error(`Port ${port} cannot be used (${(error as NodeJS.ErrnoException).code}). Choose another.`)
    await listen(server, 0)
  }
  process.stdout.write(`The viewer is at http://${HOST}:${(server.address() as AddressInfo).port}/ (Ctrl+C stops it)\n`)
}

async function listen(server: Server, port: number): Promise<void> {
  await once(server.listen(port, HOST), 'listening')
}
