/**
 * The pages of an SQLite database as of its last commit, from the main file and its write-ahead log. Nothing is written
 * or locked. The layout is that of https://sqlite.org/fileformat2.html.
 *
 * SQLite itself cannot do this. Without its locks it calls a database malformed as soon as the writer starts the log
 * again, and it gives up a table at the first damaged page.
 */

import { type RangedFile, viewOf } from './file.js'

const MARK = 'SQLite format 3\0'
const HEADER_BYTES = 100
const LOG_HEADER_BYTES = 32
const FRAME_HEADER_BYTES = 24
/** The lowest bit of a log's mark tells the byte order of its checksums. */
const LOG_MARK = 0x377f0682
const UTF_8 = 1

/** Some part of the database is not as SQLite writes it. The rest may still be read. */
export class Damage extends Error {}

interface Log {
  file: RangedFile
  pageBytes: number
  /** Changes each time that the log starts again from its beginning. */
  salt: bigint
  /** Where the latest committed frame of each page is. */
  frames: Map<number, number>
  /** The database's, after the last commit. */
  pageCount: number
  endsInUnfinishedWrite: boolean
}

export class Pages {
  /** Of each page, without the end that is reserved for extensions. */
  readonly usableBytes: number
  /** What is known to be missing. */
  readonly lack: 'cut-short' | 'unfinished-write' | undefined
  readonly #main: RangedFile
  readonly #log: Log | undefined
  readonly #pageBytes: number
  /** Set once the log has started again. */
  #reopening: Promise<void> | undefined

  static async open(main: RangedFile, logFile: RangedFile | undefined): Promise<Pages> {
    const log = logFile && (await readLog(logFile))
    const frame = log?.frames.get(1)
    const mainHeader = await main.read(0, HEADER_BYTES)
    const header = log && frame ? await log.file.read(frame + FRAME_HEADER_BYTES, HEADER_BYTES) : mainHeader
    if (header.length === 0) throw new Damage('it is empty')
    if (!MARK.startsWith(String.fromCharCode(...header.subarray(0, MARK.length)))) {
      throw new Damage('it is not an SQLite database, or it is encrypted')
    }
    if (header.length < HEADER_BYTES) throw new Damage('the database is cut short')
    const mainPageCount = mainHeader.length === HEADER_BYTES ? viewOf(mainHeader).getUint32(28) : 0
    return new Pages(main, log, viewOf(header), mainPageCount)
  }

  private constructor(main: RangedFile, log: Log | undefined, header: DataView, mainPageCount: number) {
    this.#pageBytes = header.getUint16(16) === 1 ? 65536 : header.getUint16(16)
    if (!isPageSize(this.#pageBytes)) throw new Damage("the database's header is damaged")
    if (header.getUint32(56) > UTF_8) throw new Damage("the database's text is not UTF-8")
    if (log && log.pageBytes !== this.#pageBytes) throw new Damage('its -wal file belongs to another database')
    this.#main = main
    this.#log = log
    this.usableBytes = this.#pageBytes - header.getUint8(20)

    // While the log is being copied into the main file, that file's header can already count pages that it lacks.
    const pageCount = Math.min(mainPageCount, log?.pageCount || mainPageCount)
    let page = Math.floor(main.size / this.#pageBytes) + 1
    while (log?.frames.has(page)) page++
    if (page <= pageCount) this.lack = 'cut-short'
    else if (log?.endsInUnfinishedWrite) this.lack = 'unfinished-write'
  }

  /** They are numbered from 1. */
  async read(page: number): Promise<Uint8Array> {
    if (page < 1) throw new Damage('the database is damaged')
    const bytes = (await this.#fromLog(page)) ?? (await this.#fromMain(page))
    if (bytes.length < this.#pageBytes) throw new Damage('the database is cut short')
    return bytes.subarray(0, this.usableBytes)
  }

  async #fromMain(page: number): Promise<Uint8Array> {
    await this.#reopening
    return this.#main.read((page - 1) * this.#pageBytes, this.#pageBytes)
  }

  /** A log starts again, or is emptied, only once the main file has all its pages. */
  async #fromLog(page: number): Promise<Uint8Array | undefined> {
    const offset = this.#log?.frames.get(page)
    if (!this.#log || offset === undefined || this.#reopening) return undefined
    const frameBytes = FRAME_HEADER_BYTES + this.#pageBytes
    const frame = await this.#log.file.read(offset, frameBytes)
    const isIntact = frame.length === frameBytes && viewOf(frame).getBigUint64(8) === this.#log.salt
    if (isIntact) return frame.subarray(FRAME_HEADER_BYTES)
    this.#reopening ??= this.#main.reopen()
    return undefined
  }
}

function isPageSize(bytes: number): boolean {
  return bytes >= 512 && bytes <= 65536 && Number.isInteger(Math.log2(bytes))
}

/** Frames count while their salt and their running checksum hold, and only up to the last commit. */
async function readLog(file: RangedFile): Promise<Log | undefined> {
  if (file.size === 0) return undefined
  const header = viewOf(await file.read(0, LOG_HEADER_BYTES))
  const mark = header.byteLength === LOG_HEADER_BYTES ? header.getUint32(0) : 0
  const checksum = new Checksum(mark === LOG_MARK)
  if (mark >>> 1 !== LOG_MARK >>> 1 || !isPageSize(header.getUint32(8))) return undefined
  checksum.add(header, 0, 24)
  if (!checksum.isAt(header, 24)) return undefined

  const [pageBytes, salt] = [header.getUint32(8), header.getBigUint64(16)]
  const log: Log = { file, pageBytes, salt, frames: new Map(), pageCount: 0, endsInUnfinishedWrite: false }
  const uncommitted = new Map<number, number>()
  const frameBytes = FRAME_HEADER_BYTES + pageBytes
  for (let offset = LOG_HEADER_BYTES; offset < file.size; offset += frameBytes) {
    const frame = viewOf(await file.read(offset, frameBytes))
    // Frames with another salt are left over from before the log last started again.
    if (frame.byteLength >= FRAME_HEADER_BYTES && frame.getBigUint64(8) !== salt) break
    log.endsInUnfinishedWrite = true
    if (frame.byteLength < frameBytes) break
    checksum.add(frame, 0, 8)
    checksum.add(frame, FRAME_HEADER_BYTES, frameBytes)
    if (!checksum.isAt(frame, 16)) break
    uncommitted.set(frame.getUint32(0), offset)
    const pageCountAfterCommit = frame.getUint32(4)
    if (pageCountAfterCommit === 0) continue
    for (const [page, at] of uncommitted) log.frames.set(page, at)
    uncommitted.clear()
    log.pageCount = pageCountAfterCommit
    log.endsInUnfinishedWrite = false
  }
  return log
}

class Checksum {
  readonly #isLittleEndian: boolean
  #first = 0
  #second = 0

  constructor(isLittleEndian: boolean) {
    this.#isLittleEndian = isLittleEndian
  }

  add(bytes: DataView, from: number, to: number): void {
    let [first, second] = [this.#first, this.#second]
    for (let at = from; at < to; at += 8) {
      first = (first + bytes.getInt32(at, this.#isLittleEndian) + second) | 0
      second = (second + bytes.getInt32(at + 4, this.#isLittleEndian) + first) | 0
    }
    this.#first = first
    this.#second = second
  }

  isAt(bytes: DataView, at: number): boolean {
    return this.#first === bytes.getInt32(at) && this.#second === bytes.getInt32(at + 4)
  }
}
