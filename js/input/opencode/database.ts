/** The sessions in `opencode.db`. The file also holds credentials, so no table is read but those that are named here. */

import { Damage, type Pages } from '../sqlite/pages.js'
import type { Row } from '../sqlite/row.js'
import { type Table, tablesOf } from '../sqlite/tables.js'
import type { Document, Layout, Message, SessionInfo } from './stored.js'

interface TableNames {
  sessions: string
  messages: string
  parts: string
  /** The columns that put them in order, before their ids do. */
  messageOrder: string
  partOrder: string
}

const VERSION_1: TableNames = {
  sessions: 'session',
  messages: 'message',
  parts: 'part',
  messageOrder: 'time_created',
  partOrder: '',
}
const VERSION_2: TableNames = {
  sessions: 'session_v2',
  messages: 'session_message',
  parts: 'session_part',
  messageOrder: 'seq',
  partOrder: 'ordinal',
}

/** The row of a prompt in version 1 is this large only by the diffs of its turn, which can reach hundreds of MB. */
const MAX_PROMPT_ROW_BYTES = 1 << 20

const LACKS = {
  'cut-short': 'the database is cut short',
  'unfinished-write':
    'the database was being written, or its -wal file is cut short, so its latest changes are missing',
}

export interface Database {
  version1: Layout
  version2: Layout
  /** Why some of it could not be read. */
  damage: string | undefined
}

export async function readDatabase(pages: Pages): Promise<Database> {
  let damage = pages.lack && LACKS[pages.lack]
  const onDamage = ({ message }: Damage) => {
    damage ??= message
  }
  const tables = await tablesOf(pages, onDamage)
  if (tables.size === 0) {
    damage ??= 'the database has no tables. They may be in the -wal file beside it, so choose the folder that has both'
  } else if (!tables.has(VERSION_1.messages) && !tables.has(VERSION_2.messages)) {
    damage ??= unknownSchema('it has no table of messages')
  }
  const version1 = await readLayout(tables, VERSION_1, onDamage)
  const version2 = await readLayout(tables, VERSION_2, onDamage)
  const known = [VERSION_1.sessions, VERSION_2.sessions]
  const later = [...tables.keys()].find((name) => /^session_v\d+$/.test(name) && !known.includes(name))
  if (later) damage ??= unknownSchema(`it has a table ${later}`)
  return { version1, version2, damage }
}

function unknownSchema(sign: string): string {
  return `the database's schema is not that of OpenCode 1.2 to 2.2 (${sign}). A newer sidetrace may read it`
}

/** Goes through the rows once, and keeps of each only what finds it again. */
async function readLayout(tables: Map<string, Table>, names: TableNames, onDamage: (damage: Damage) => void) {
  const each = async (name: string, needed: string[], visit: (row: Row, table: Table) => Promise<void>) => {
    const table = tables.get(name)
    const missing = needed.find((column) => !table?.columns.includes(column))
    if (table && missing) onDamage(new Damage(unknownSchema(`its table ${name} has no column ${missing}`)))
    else await table?.each((row) => visit(row, table), onDamage)
  }

  const infos = new Map<string, SessionInfo>()
  await each(names.sessions, ['id'], async (row) => {
    const info = await sessionInfo(row)
    infos.set(info.id, info)
  })
  const bySession = new Map<string, RowMessage[]>()
  const byId = new Map<string, RowMessage>()
  await each(names.messages, ['id', 'session_id', 'data'], async (row, table) => {
    const [sessionId, created] = [await row.text('session_id'), await row.number('time_created')]
    const stored = await RowDocument.of(table, row, names.messageOrder)
    const message = new RowMessage(stored, created, (await isSwollenPrompt(row)) ? barePrompt(created) : stored)
    byId.set(message.id, message)
    if (!bySession.get(sessionId)?.push(message)) bySession.set(sessionId, [message])
  })
  await each(names.parts, ['message_id', 'data'], async (row, table) => {
    byId.get(await row.text('message_id'))?.parts.push(await RowDocument.of(table, row, names.partOrder))
  })

  const layout: Layout = new Map()
  for (const [id, messages] of bySession) {
    messages.sort((a, b) => inOrder(a.row, b.row))
    layout.set(id, { info: infos.get(id) ?? { id }, messages: async () => messages })
  }
  for (const [id, info] of infos) if (!layout.has(id)) layout.set(id, { info, messages: async () => [] })
  return layout
}

async function sessionInfo(row: Row): Promise<SessionInfo> {
  const text = async (column: string) => (await row.text(column)) || undefined
  return {
    id: await row.text('id'),
    parentID: await text('parent_id'),
    title: await text('title'),
    directory: await text('directory'),
    version: await text('version'),
    agent: await text('agent'),
    time: { created: await row.number('time_created') },
  }
}

async function isSwollenPrompt(row: Row): Promise<boolean> {
  return row.lengthOf('data') > MAX_PROMPT_ROW_BYTES && (await row.text('data', 256)).includes('"role":"user"')
}

/** The prompt's text is in its parts. */
function barePrompt(created: number): Document {
  const bytes = new TextEncoder().encode(JSON.stringify({ role: 'user', time: { created } }))
  return { size: bytes.length, modified: created, read: async () => bytes }
}

function inOrder(a: RowDocument, b: RowDocument): number {
  return a.order - b.order || Number(a.id > b.id) - Number(a.id < b.id)
}

class RowMessage implements Message {
  readonly parts: RowDocument[] = []

  constructor(
    readonly row: RowDocument,
    readonly created: number,
    private readonly info: Document,
  ) {}

  get id(): string {
    return this.row.id
  }

  async open() {
    return { info: this.info, parts: this.parts.sort(inOrder) }
  }
}

/** A class, since a large database has millions and a closure for each would take several times the memory. */
class RowDocument implements Document {
  static async of(table: Table, row: Row, orderColumn: string): Promise<RowDocument> {
    const [id, type] = [await row.text('id'), await row.text('type')]
    const [order, modified] = [await row.number(orderColumn), await row.number('time_updated')]
    return new RowDocument(table, row.rowid, id, type, order, row.lengthOf('data'), modified)
  }

  private constructor(
    private readonly table: Table,
    private readonly rowid: number,
    readonly id: string,
    readonly type: string,
    readonly order: number,
    readonly size: number,
    readonly modified: number,
  ) {}

  async read(): Promise<Uint8Array> {
    const row = await this.table.find(this.rowid)
    const isSame = row?.lengthOf('data') === this.size && (await row.text('id')) === this.id
    if (!isSame) throw new Error('the database changed while it was being read')
    return row.bytes('data')
  }
}
