/** Invented OpenCode stores, written by a real SQLite. */

import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import sqlite from 'node-sqlite3-wasm'

/** It is put wherever OpenCode keeps credentials. */
export const SECRET = 'sk-invented-0000-never-shown'

const START_MS = Date.parse('2026-12-01T09:00:00Z')
const TIMES = 'time_created integer NOT NULL, time_updated integer NOT NULL'
const SESSION = `(id text PRIMARY KEY, parent_id text, directory text, title text, summary_diffs text, agent text, ${TIMES})`
const SCHEMA = `
  CREATE TABLE credential (id text PRIMARY KEY, value text);
  CREATE TABLE event (id integer PRIMARY KEY, data blob);
  CREATE TABLE session ${SESSION};
  CREATE TABLE session_v2 ${SESSION};
  CREATE TABLE \`message\` (\`id\` text PRIMARY KEY, \`session_id\` text, ${TIMES}, \`data\` text,
    CONSTRAINT fk FOREIGN KEY (session_id) REFERENCES session(id));
  CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, ${TIMES}, data text);
  CREATE TABLE session_message (id text PRIMARY KEY, session_id text, type text, seq integer, ${TIMES}, data text);
  CREATE TABLE session_part (message_id text, session_id text, ordinal integer, type text, ${TIMES}, data text,
    PRIMARY KEY (message_id, ordinal));`

export const sessionId = (number) => `ses_${String(number).padStart(12, '0')}InventedInvent`

/** A prompt, and a reply with `input` tokens for each of `replies`. */
export function chat(number, { title = `Trip ${number}`, parent, replies = [['Done.', 100]] } = {}) {
  const created = START_MS + number * 3_600_000
  const id = (at) => `msg_${String(number).padStart(6, '0')}${String(at).padStart(6, '0')}`
  const reply = ([text, input], at) => ({
    id: id(at + 1),
    role: 'assistant',
    created: created + 1000 * (at + 2),
    text,
    fields: { finish: 'stop', tokens: { input, output: 10, reasoning: 0, cache: { read: 0, write: 0 } } },
  })
  const prompt = { id: id(0), role: 'user', created: created + 1000, text: `Plan ${title}`, fields: {} }
  const parentID = parent === undefined ? undefined : sessionId(parent)
  return { id: sessionId(number), parentID, title, created, messages: [prompt, ...replies.map(reply)] }
}

const inVersion1 = ({ role, created, fields }) => ({ role, time: { created }, modelID: 'gpt-5.5', ...fields })

/** The files of a session in the `storage` folder of OpenCode 1.1, by their paths. */
export function storageFiles({ id, parentID, title, created, messages }) {
  const indented = (value) => JSON.stringify(value, null, 2)
  const info = { id, parentID, title, directory: '/work/travel', time: { created }, share: { secret: SECRET } }
  const files = { [`storage/session/global/${id}.json`]: indented(info) }
  for (const message of messages) {
    files[`storage/message/${id}/${message.id}.json`] = indented(inVersion1(message))
    files[`storage/part/${message.id}/prt_1.json`] = indented({ type: 'text', text: message.text })
  }
  return files
}

/** Until it is closed, what is written stays in its write-ahead log. */
export class Database {
  constructor(folder, { name = 'opencode.db', pageBytes = 4096 } = {}) {
    mkdirSync(folder, { recursive: true })
    this.path = join(folder, name)
    this.sql = new sqlite.Database(this.path)
    // This build of SQLite has no shared memory, and so keeps a log only under this lock.
    this.sql.exec(`PRAGMA page_size = ${pageBytes}; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
      PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; ${SCHEMA}`)
    this.insert('credential', 'openai', SECRET)
  }

  insert(table, ...values) {
    this.sql.run(`INSERT OR REPLACE INTO ${table} VALUES (${values.map(() => '?')})`, values)
  }

  /** In one transaction, to the tables of version 1 or 2. */
  add({ id, parentID = null, title, created, messages }, version = 1) {
    this.sql.exec('BEGIN')
    const session = [id, parentID, '/work/travel', title, '+'.repeat(9000), parentID && 'scout', created, created]
    this.insert(version === 1 ? 'session' : 'session_v2', ...session)
    for (const [seq, message] of messages.entries()) {
      const { role, created, text, fields } = message
      const [times, part] = [[created, created + text.length], JSON.stringify({ type: 'text', text })]
      if (version === 1) {
        this.insert('message', message.id, id, ...times, JSON.stringify(inVersion1(message)))
        this.insert('part', `prt_${message.id}`, message.id, id, ...times, part)
      } else {
        const data = { time: { created }, model: { id: 'gpt-5.5' }, ...fields }
        this.insert('session_message', message.id, id, message.type ?? role, seq, ...times, JSON.stringify(data))
        this.insert('session_part', message.id, id, 0, 'text', ...times, part)
      }
    }
    this.sql.exec('COMMIT')
    return this
  }

  /** Rows that only repeat the others, and make up most of a large file. */
  addEvents(megabytes) {
    for (let count = 0; count < megabytes; count++) this.sql.run('INSERT INTO event (data) VALUES (zeroblob(1 << 20))')
    return this
  }

  /** Copies the log into the main file. The next write starts the log again, over the frames that are there. */
  checkpoint() {
    this.sql.exec('PRAGMA wal_checkpoint(RESTART)')
    return this
  }

  close() {
    if (this.sql.isOpen) this.sql.close()
  }
}
