/** The formatting that the page shares with the command line, and what only the page needs. */

export * from '../../js/display/index.js'

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** A command's output without the codes that colour it in a terminal. */
export function withoutColours(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: each code begins with the escape character.
  return text.replace(/\u001b\[[\d;]*m/g, '')
}

/** Joins the class names that apply. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(' ')
}
