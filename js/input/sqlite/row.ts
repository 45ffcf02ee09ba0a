/** One row of a table. What does not fit in its page goes on in a chain of others, which is read only if it is asked for. */

import { joined, viewOf } from './file.js'
import { Damage, type Pages } from './pages.js'

/** The bytes of a value, for each serial type that is no text or blob. */
const FIXED_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0]
const [FLOAT, ONE, FIRST_VARIABLE] = [7, 9, 12]
/** Of a row. SQLite's own limit is half of this. */
const MAX_BYTES = 2 ** 31

const decoder = new TextDecoder()

/** Reads SQLite's variable-length integers, one after another. */
export class Varints {
  readonly #bytes: Uint8Array
  at: number

  constructor(bytes: Uint8Array, at: number) {
    this.#bytes = bytes
    this.at = at
  }

  next(): number {
    let value = 0
    for (let count = 1; ; count++) {
      const byte = this.#bytes[this.at++]
      if (byte === undefined) throw new Damage('the database is damaged')
      if (count === 9) return value * 256 + byte
      value = value * 128 + (byte & 0x7f)
      if (byte < 0x80) return value
    }
  }
}

interface Field {
  type: number
  offset: number
  length: number
}

const ABSENT: Field = { type: 0, offset: 0, length: 0 }

export class Row {
  readonly rowid: number
  readonly #pages: Pages
  readonly #columns: readonly string[]
  /** The start of the record, which is in the table's own page. */
  readonly #local: Uint8Array
  readonly #size: number
  readonly #overflowPage: number
  readonly #fields: Field[] = []

  /** From its cell in a leaf page. */
  static async read(pages: Pages, columns: readonly string[], leaf: Uint8Array, cell: number): Promise<Row> {
    const row = new Row(pages, columns, leaf, cell)
    const headerBytes = new Varints(row.#local, 0).next()
    const header = new Varints(await row.#slice(0, headerBytes), 0)
    header.next()
    for (let offset = headerBytes; header.at < headerBytes; ) {
      const type = header.next()
      const length = FIXED_BYTES[type] ?? Math.floor((type - FIRST_VARIABLE) / 2)
      row.#fields.push({ type, offset, length })
      offset += length
      if (offset > row.#size) throw new Damage('the database is damaged')
    }
    return row
  }

  private constructor(pages: Pages, columns: readonly string[], leaf: Uint8Array, cell: number) {
    const numbers = new Varints(leaf, cell)
    this.#pages = pages
    this.#columns = columns
    this.#size = numbers.next()
    this.rowid = numbers.next()
    const end = numbers.at + localBytes(this.#size, pages.usableBytes)
    this.#local = leaf.subarray(numbers.at, end)
    const overflows = end - numbers.at < this.#size
    if (this.#size > MAX_BYTES || end + (overflows ? 4 : 0) > leaf.length) throw new Damage('the database is damaged')
    this.#overflowPage = overflows ? viewOf(leaf).getUint32(end) : 0
  }

  /** In bytes. */
  lengthOf(column: string): number {
    return this.#field(column).length
  }

  bytes(column: string, maxLength = Number.POSITIVE_INFINITY): Promise<Uint8Array> {
    const { offset, length } = this.#field(column)
    return this.#slice(offset, offset + Math.min(length, maxLength))
  }

  /** Empty if it is null, or if the table has no such column. */
  async text(column: string, maxLength?: number): Promise<string> {
    return this.#field(column).type < FIRST_VARIABLE ? '' : decoder.decode(await this.bytes(column, maxLength))
  }

  /** For a number that is not negative. 0 if it is null, or if the table has no such column. */
  async number(column: string): Promise<number> {
    const { type } = this.#field(column)
    if (type >= ONE) return Number(type === ONE)
    const bytes = await this.bytes(column)
    return type === FLOAT ? viewOf(bytes).getFloat64(0) : bytes.reduce((value, byte) => value * 256 + byte, 0)
  }

  /** A row that was written before a column was added lacks it. */
  #field(column: string): Field {
    return this.#fields[this.#columns.indexOf(column)] ?? ABSENT
  }

  async #slice(from: number, to: number): Promise<Uint8Array> {
    if (to <= this.#local.length) return this.#local.subarray(from, to)
    if (to > this.#size) throw new Damage('the database is damaged')
    const pieces = [this.#local.subarray(from)]
    for (let [passed, page] = [this.#local.length, this.#overflowPage]; passed < to; ) {
      const bytes = await this.#pages.read(page)
      const piece = bytes.subarray(4)
      // A copy, since a view would keep the whole block of the file in memory.
      if (passed + piece.length > from) pieces.push(piece.slice(Math.max(0, from - passed), to - passed))
      passed += piece.length
      page = viewOf(bytes).getUint32(0)
    }
    return joined(pieces)
  }
}

/** How much of a record SQLite leaves in a table's own page. */
function localBytes(size: number, usableBytes: number): number {
  const most = usableBytes - 35
  if (size <= most) return size
  const least = Math.floor(((usableBytes - 12) * 32) / 255) - 23
  const fillingLastPage = least + ((size - least) % (usableBytes - 4))
  return fillingLastPage <= most ? fillingLastPage : least
}
