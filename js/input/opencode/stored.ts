/** What each of OpenCode's layouts gives: where a session's JSON is, without the JSON itself. */

/** One JSON document, in a row or in a file. */
export interface Document {
  /** In bytes. */
  size: number
  modified: number
  /** What the database says of it in a column of its own. */
  type?: string
  /** Exactly `size` bytes, or a rejection that says why not. */
  read(): Promise<Uint8Array>
}

export interface Message {
  id: string
  /** 0 where only its JSON tells. */
  created: number
  /** A tree has to list a folder for this, which a message that is in the database too is spared. */
  open(): Promise<{ info: Document; parts: Document[] }>
}

/** Under the names that an export gives these. */
export interface SessionInfo {
  id: string
  parentID?: string | undefined
  title?: string | undefined
  directory?: string | undefined
  version?: string | undefined
  agent?: string | undefined
  time?: { created: number } | undefined
}

export interface StoredSession {
  info: SessionInfo
  /** In order. */
  messages(): Promise<Message[]>
}

/** By their ids. */
export type Layout = Map<string, StoredSession>
