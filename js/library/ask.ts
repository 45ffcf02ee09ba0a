/** Puts a question to the engine. */

import type { Question } from '../wasm/boundary.js'
import type { Engine } from '../wasm/engine.js'
import { textOf } from '../wasm/limits.js'
import { offsetMinutes } from './time-zones.js'

export type Write = (piece: Uint8Array<ArrayBuffer>) => void

export interface Asking {
  hasText: boolean
  /** Names the day that a moment falls on, for a question about days. */
  dayOf?: (time: number) => string
  /** What to do if the answer is too large for one string. */
  advice?: string
}

/** Hands over the answer in pieces, so that it is never held whole. */
export function askInPieces(engine: Engine, question: Question, { hasText, dayOf }: Asking, write: Write): void {
  engine.ask(question, hasText, { dayOf: dayOf ?? (() => ''), zoneOffset: offsetMinutes }, write)
}

export function ask<Answer>(engine: Engine, question: Question, asking: Asking): Answer {
  const { advice = 'Choose fewer sessions.' } = asking
  return JSON.parse(textOf((write) => askInPieces(engine, question, asking, write), advice))
}
