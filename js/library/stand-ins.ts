/**
 * Gives a report's stand-ins new digits, which say only in what order they came. The usual ones are hashes, so that a
 * team's reports can be grouped, and whoever guesses a project or a branch can check the guess against them.
 */

/** A profile's row has the digits of its target without their prefix. A teammate's key is a hash of its name. */
const STAND_IN = /((?:hidden|project|branch|repository)-|"targetId":"(?=\w{8}")|"teammateKey":")([0-9a-f]{6,16})\b/g

/** Odd, so that no two numbers get the same digits, and large, so that neighbours do not look alike. */
const STEP = 0x9e3779b97f4a7c15n

/** Takes the report's JSON in pieces that are cut anywhere. */
export class Renumberer {
  readonly #digits = new Map<string, string>()
  #number = 0n
  #rest = ''

  /** Other sessions begin at another number, so that two pages that are opened together share no stand-in. */
  constructor(sessionIds: readonly string[]) {
    for (const letter of [...sessionIds].sort().join())
      this.#number = BigInt.asUintN(64, (this.#number + BigInt(letter.charCodeAt(0))) * STEP)
  }

  push(json: string): string {
    const text = this.#rest + json
    // No stand-in has a comma in it.
    const end = text.lastIndexOf(',') + 1
    this.#rest = text.slice(end)
    return this.#renumber(text.slice(0, end))
  }

  finish(): string {
    return this.#renumber(this.#rest)
  }

  #renumber(json: string): string {
    return json.replace(STAND_IN, (_, prefix: string, hash: string) => {
      const digits = this.#digits.get(hash) ?? this.#next(hash.length)
      this.#digits.set(hash, digits)
      return prefix + digits
    })
  }

  #next(length: number): string {
    this.#number += STEP
    return BigInt.asUintN(4 * length, this.#number)
      .toString(16)
      .padStart(length, '0')
  }
}
