/** The formatting that the page shares with the command line, and what only the page needs. */

export * from '../../js/display/index.js'

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Joins the class names that apply. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(' ')
}
