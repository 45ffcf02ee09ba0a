/** Dates as people type them. */

const UNIT_MS: Record<string, number> = { h: 3_600_000, d: 86_400_000, w: 604_800_000 }
const AGE = /^(\d+) ?(h|hours?|d|days?|w|weeks?)(?: ago)?$/
const DAY = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:t|,? )(.+))?$/
const COMPACT_DAY = /^(\d{4})(\d\d)(\d\d)$/
const CLOCK = /^(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)? ?(am|pm)? ?(z|utc|[+-]\d\d(?::?\d\d)?)?$/

/** The first and last millisecond that a date stands for. */
export interface Span {
  start: number
  end: number
}

/** `2026-03-01`, `2026-03-01 9:30`, `today` or `7d`; null for anything else. Without a zone, it is in the reader's. */
export function readSpan(typed: string): Span | null {
  const text = typed.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, ' ')
  const [, amount, unit = ''] = AGE.exec(text) ?? []
  if (amount) return moment(Date.now() - Number(amount) * (UNIT_MS[unit.charAt(0)] ?? 0))
  const now = new Date()
  if (text === 'today') return wholeDay(now.getFullYear(), now.getMonth(), now.getDate())
  if (text === 'yesterday') return wholeDay(now.getFullYear(), now.getMonth(), now.getDate() - 1)

  const date = DAY.exec(text) ?? COMPACT_DAY.exec(text) ?? []
  const [year, month, day, clock] = [Number(date[1]), Number(date[2]) - 1, Number(date[3]), date[4]]
  const utc = new Date(Date.UTC(year, month, day))
  // A date rolls 30 February over into March.
  if (utc.getUTCMonth() !== month) return null
  if (clock === undefined) return wholeDay(year, month, day)
  const time = isoTime(clock)
  return time === null ? null : moment(Date.parse(utc.toISOString().slice(0, 11) + time))
}

/** `9:30`, `2pm` or `11:30 +0200`, as `Date.parse` takes it in every engine. */
function isoTime(clock: string): string | null {
  const [, hours, rest, half, zone = ''] = CLOCK.exec(clock) ?? []
  if (hours === undefined || !(rest || half)) return null
  let hour = Number(hours)
  if (half) {
    if (hour < 1 || hour > 12) return null
    hour = (hour % 12) + (half === 'pm' ? 12 : 0)
  }
  return `${String(hour).padStart(2, '0')}${rest ?? ':00'}${isoZone(zone)}`
}

function isoZone(zone: string): string {
  if (zone === 'z' || zone === 'utc') return 'Z'
  return zone && `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`
}

function moment(time: number): Span | null {
  return Number.isNaN(time) ? null : { start: time, end: time }
}

function wholeDay(year: number, month: number, day: number): Span {
  return { start: new Date(year, month, day).getTime(), end: new Date(year, month, day + 1).getTime() - 1 }
}
