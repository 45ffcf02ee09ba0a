/** The tables of an SQLite database. Only the pages of a table that is asked for are ever decoded. */

import { viewOf } from './file.js'
import { Damage, type Pages } from './pages.js'
import { Row, Varints } from './row.js'

const [INTERIOR, LEAF] = [5, 13]
/** The first page begins with the database's own header. */
const FIRST_PAGE_OFFSET = 100
/** SQLite's own limit. It ends a walk whose pages lead in a circle. */
const MAX_DEPTH = 20
/** How many pages are asked for at once. */
const READ_AHEAD = 16

const SCHEMA_COLUMNS = ['type', 'name', 'tbl_name', 'rootpage', 'sql']
const SQL_TOKEN = /--.*|\/\*[\s\S]*?\*\/|"[^"]*"|`[^`]*`|'[^']*'|\[[^\]]*\]|[\w$]+|\S/g
const CONSTRAINT = /^(constraint|primary|unique|check|foreign)$/i

/** A page of a table's tree. */
interface Node {
  bytes: Uint8Array
  /** Where each cell is in `bytes`, in the order of their rowids. */
  cells: number[]
  /** One for each cell and one more, unless it is a leaf. */
  children: number[]
}

export class Table {
  readonly columns: readonly string[]
  readonly #pages: Pages
  readonly #root: number

  constructor(pages: Pages, root: number, columns: readonly string[]) {
    this.columns = columns
    this.#pages = pages
    this.#root = root
  }

  /** Visits every row that is whole, and tells of what is not. */
  async each(visit: (row: Row) => Promise<void>, onDamage: (damage: Damage) => void): Promise<void> {
    const goOn = (error: unknown): undefined => {
      if (!(error instanceof Damage)) throw error
      onDamage(error)
    }
    const seenInteriors = new Set<number>()
    const walk = async (pages: number[]) => {
      for (let at = 0; at < pages.length; at += READ_AHEAD) {
        const batch = pages.slice(at, at + READ_AHEAD).filter((page) => !seenInteriors.has(page))
        const nodes = await Promise.all(batch.map((page) => this.#node(page).catch(goOn)))
        for (const [index, node] of nodes.entries()) {
          if (!node) continue
          if (node.children.length > 0) {
            seenInteriors.add(batch[index] as number)
            await walk(node.children)
          } else {
            for (const cell of node.cells) await this.#row(node, cell).then(visit).catch(goOn)
          }
        }
      }
    }
    await walk([this.#root])
  }

  async find(rowid: number): Promise<Row | undefined> {
    let node = await this.#node(this.#root)
    for (let depth = 1; node.children.length > 0; depth++) {
      if (depth > MAX_DEPTH) throw new Damage('the database is damaged')
      const { bytes, cells, children } = node
      // A cell has its child's page, then the largest rowid in that child. The last child has all the larger ones.
      const at = cells.findIndex((cell) => new Varints(bytes, cell + 4).next() >= rowid)
      node = await this.#node(children.at(at) as number)
    }
    for (const cell of node.cells) {
      const numbers = new Varints(node.bytes, cell)
      numbers.next()
      if (numbers.next() === rowid) return this.#row(node, cell)
    }
    return undefined
  }

  #row({ bytes }: Node, cell: number): Promise<Row> {
    return Row.read(this.#pages, this.columns, bytes, cell)
  }

  async #node(page: number): Promise<Node> {
    const bytes = await this.#pages.read(page)
    const [view, start] = [viewOf(bytes), page === 1 ? FIRST_PAGE_OFFSET : 0]
    const [kind, count] = [view.getUint8(start), view.getUint16(start + 3)]
    const pointers = start + (kind === LEAF ? 8 : 12)
    if ((kind !== LEAF && kind !== INTERIOR) || pointers + 2 * count > bytes.length) {
      throw new Damage('the database is damaged')
    }
    const cells = Array.from({ length: count }, (_, at) => view.getUint16(pointers + 2 * at))
    if (kind === LEAF) return { bytes, cells, children: [] }
    if (cells.some((cell) => cell + 4 > bytes.length)) throw new Damage('the database is damaged')
    return { bytes, cells, children: [...cells.map((cell) => view.getUint32(cell)), view.getUint32(start + 8)] }
  }
}

/** Every table, by its name. */
export async function tablesOf(pages: Pages, onDamage: (damage: Damage) => void): Promise<Map<string, Table>> {
  const tables = new Map<string, Table>()
  await new Table(pages, 1, SCHEMA_COLUMNS).each(async (row) => {
    if ((await row.text('type')) !== 'table') return
    const table = new Table(pages, await row.number('rootpage'), columnsOf(await row.text('sql')))
    tables.set(await row.text('name'), table)
  }, onDamage)
  return tables
}

/** The first word of each item in the brackets of a `CREATE TABLE`. */
function columnsOf(sql: string): string[] {
  const columns: string[] = []
  let [depth, isFirstWord] = [0, false]
  for (const token of sql.match(SQL_TOKEN) ?? []) {
    if (token.startsWith('--') || token.startsWith('/*')) continue
    if (isFirstWord && !CONSTRAINT.test(token)) columns.push(token.replace(/^["`'[]|["`'\]]$/g, '').toLowerCase())
    if (token === '(') depth++
    if (token === ')') depth--
    isFirstWord = depth === 1 && (token === '(' || token === ',')
  }
  return columns
}
