/**
 * One session as a file of JSON lines, in the shapes of OpenCode's own export, which `src/formats/opencode` reads:
 *
 *     {"opencodeSession":{"id":"ses_1","title":…}}
 *     {"id":"msg_1","type":"assistant","info":{…},"parts":[{"type":"","data":{…}},…]}
 *     {"opencodeEnd":{"modified":1798206740425,"size":2113}}
 */

import { joined } from '../sqlite/file.js'
import type { Snapshot } from '../tree.js'
import type { Document, Message, SessionInfo } from './stored.js'

const [LINE_FEED, RETURN, SPACE] = [10, 13, 32]
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf]
const CHUNK_BYTES = 256 << 10

const encoder = new TextEncoder()

type Piece = string | Document
type Opened = Awaited<ReturnType<Message['open']>> & { id: string }

/** Reads no JSON until its content is asked for. */
export async function snapshotOfSession(info: SessionInfo, messages: readonly Message[]): Promise<Snapshot> {
  const opened: Opened[] = await Promise.all(messages.map(async (it) => ({ id: it.id, ...(await it.open()) })))
  let [size, modified] = [0, info.time?.created ?? 0]
  for (const piece of piecesOf(info, opened)) {
    size += typeof piece === 'string' ? encoder.encode(piece).length : piece.size
    if (typeof piece !== 'string') modified = Math.max(modified, piece.modified)
  }
  // Rows change in place. With a last line that changes too, the file is never taken for one that was only appended to.
  const end = `${JSON.stringify({ opencodeEnd: { modified, size } })}\n`
  const chunks = () => chunksOf([...piecesOf(info, opened), end])
  return { size: size + end.length, modified, content: { kind: 'stream', chunks } }
}

function* piecesOf(info: SessionInfo, messages: readonly Opened[]): Iterable<Piece> {
  yield `${JSON.stringify({ opencodeSession: info })}\n`
  for (const { id, info, parts } of messages) {
    yield `{"id":${JSON.stringify(id)},"type":${JSON.stringify(info.type ?? '')},"info":`
    yield info
    yield ',"parts":['
    for (const [at, part] of parts.entries()) {
      yield `${at > 0 ? ',' : ''}{"type":${JSON.stringify(part.type ?? '')},"data":`
      yield part
      yield '}'
    }
    yield ']}\n'
  }
}

/** Gives all that is whole before it throws for what is not. */
async function* chunksOf(pieces: readonly Piece[]): AsyncIterable<Uint8Array> {
  let failure: unknown
  const read = async (document: Document) => {
    try {
      return onOneLine(await document.read())
    } catch (error) {
      failure ??= error
      return encoder.encode('null'.padEnd(document.size).slice(0, document.size))
    }
  }
  let [waiting, size]: [Uint8Array[], number] = [[], 0]
  for (const [at, piece] of pieces.entries()) {
    const bytes = typeof piece === 'string' ? encoder.encode(piece) : await read(piece)
    waiting.push(bytes)
    size += bytes.length
    if (size < CHUNK_BYTES && at < pieces.length - 1) continue
    // Before the last chunk, since a reader that has all the bytes that it was promised asks for no more.
    if (failure && at === pieces.length - 1) waiting.pop()
    yield joined(waiting)
    waiting = []
    size = 0
  }
  if (failure) throw failure
}

/** In JSON a line break can only be white space. */
function onOneLine(json: Uint8Array): Uint8Array {
  const line = json.slice()
  if (BYTE_ORDER_MARK.every((byte, at) => line[at] === byte)) line.fill(SPACE, 0, BYTE_ORDER_MARK.length)
  for (const lineBreak of [LINE_FEED, RETURN]) {
    for (let at = line.indexOf(lineBreak); at >= 0; at = line.indexOf(lineBreak, at)) line[at] = SPACE
  }
  return line
}
