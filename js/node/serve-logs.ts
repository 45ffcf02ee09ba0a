/** The server's end of `../input/served.ts`. Whoever calls it has checked that the request may see the logs. */

import { createHash } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { pipeline } from 'node:stream/promises'
import { streamRange } from '../input/content.js'
import type { ServedFile } from '../input/served.js'
import type { Snapshot } from '../input/tree.js'
import { snapshotIn } from '../input/walk.js'
import { messageOf } from '../wasm/bindings.js'
import { files } from './files.js'
import { Handouts } from './handouts.js'
import { type ListedLog, logLister } from './list-logs.js'
import { placeTest } from './sources.js'

/** However often it is asked, walking the folders takes no more than this share of the time. */
const WALK_SHARE = 0.1

interface Listing {
  logs: Map<string, ListedLog>
  json: string
  etag: string
  staleAt: number
}

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>

/** `onLinkOut` hears once of each file that is left out because a link leads to it from outside `paths`. */
export async function serveLogs(paths: readonly string[], onLinkOut: (path: string) => void): Promise<Handler> {
  // A log that is made of other files has no path to check, so each of those is checked as it is read.
  let mayRead = (_path: string) => true
  const walkLogs = await logLister(paths, {
    ...files,
    read(path, offset, length) {
      if (!mayRead(path)) throw new Error('a link leads to it from outside the folder')
      return files.read(path, offset, length)
    },
  })
  const [isInside, handouts, linksOut] = [placeTest(paths), new Handouts(), new Set<string>()]
  mayRead = (path) => isInside(path) || (path.endsWith('-wal') && isInside(path.slice(0, -'-wal'.length)))

  /** Asked again for each request, since a file can be replaced after it was listed. */
  const handOut = async (log: ListedLog, snapshot: Snapshot): Promise<Snapshot | undefined> => {
    const { content } = snapshot
    if (content.kind === 'path' && !isInside(content.path)) {
      if (!linksOut.has(log.path)) onLinkOut(log.path)
      linksOut.add(log.path)
      return undefined
    }
    // Only the name of an archive is ever given, and an empty file has nothing to give away.
    return content.packing === 'archive' || snapshot.size === 0 ? snapshot : handouts.of(log, snapshot)
  }
  const list = async () => {
    const logs: ListedLog[] = []
    for (const log of await walkLogs()) {
      const snapshot = snapshotIn(log)
      const state = snapshot ? await handOut(log, snapshot).catch((error) => ({ error: messageOf(error) })) : log.state
      if (state) logs.push({ ...log, state })
    }
    return logs
  }
  let listing = await listingOf(list)
  let walk: Promise<Listing> | undefined

  const sendListing: Handler = async (request, response) => {
    if (performance.now() > listing.staleAt) {
      walk ??= listingOf(list).finally(() => {
        walk = undefined
      })
      listing = await walk
    }
    const { json, etag } = listing
    if (request.headers['if-none-match'] === etag) response.writeHead(304, { etag }).end()
    else response.writeHead(200, { 'content-type': 'application/json', etag }).end(json)
  }

  return async (request, response) => {
    const query = new URLSearchParams(request.url?.split('?')[1])
    response.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff')
    try {
      const path = query.get('path')
      if (path === null) return await sendListing(request, response)
      const log = listing.logs.get(path)
      await sendBytes(log && (await handOut(log, await log.node.open())), query, response)
    } catch (error) {
      if (response.headersSent) response.destroy()
      else refuse(response, 500, messageOf(error))
    }
  }
}

async function listingOf(list: () => Promise<ListedLog[]>): Promise<Listing> {
  const began = performance.now()
  const logs = await list()
  const json = JSON.stringify(logs.map(describe))
  return {
    logs: new Map(logs.map((log) => [log.path, log])),
    json,
    etag: `"${createHash('sha256').update(json).digest('base64url')}"`,
    staleAt: began + (performance.now() - began) / WALK_SHARE,
  }
}

function describe({ path, format, group, state = { error: 'it was not opened' } }: ListedLog): ServedFile {
  if ('error' in state) return { path, format, group, state }
  const { content, ...stamp } = state
  return { path, format, group, state: { ...stamp, packing: content.packing } }
}

async function sendBytes(
  snapshot: Snapshot | undefined,
  query: URLSearchParams,
  response: ServerResponse,
): Promise<void> {
  if (!snapshot || snapshot.content.packing === 'archive') return refuse(response, 404, 'it is not among the logs')
  const [from, to] = [Number(query.get('from') ?? 0), Number(query.get('to') ?? snapshot.size)]
  if (![from, to].every((offset) => Number.isSafeInteger(offset) && offset >= 0)) {
    return refuse(response, 400, 'from and to must be offsets')
  }
  const chunks = streamRange(snapshot.content, from, Math.min(to, snapshot.size), files)[Symbol.asyncIterator]()
  // A file that may not be read fails here, while its cause can still be the answer.
  const first = await chunks.next()
  response.writeHead(200, { 'content-type': 'application/octet-stream' })
  if (!first.done) response.write(first.value)
  await pipeline({ [Symbol.asyncIterator]: () => chunks }, response)
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(reason)
}
