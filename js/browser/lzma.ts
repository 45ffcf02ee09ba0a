/**
 * Unpacks the `.lzma` file that the build makes of the wasm. It runs before the first drop can be read, and the
 * packing library takes twice as long. It trusts its input, which is a constant of this bundle.
 */

const HEADER_BYTES = 13
const HALF = 1024
const TOP = 1 << 31
const RANGE = 0
const CODE = 1
const READ = 2

/** The adaptive odds that each bit of a model is 0, out of 2048. */
const model = (bits: number) => new Uint16Array(bits).fill(HALF)

export function unpack(input: Uint8Array): Uint8Array<ArrayBuffer> {
  const header = new DataView(input.buffer, input.byteOffset)
  const properties = header.getUint8(0)
  const [contextBits, positionMask] = [properties % 9, (1 << Math.floor(properties / 45)) - 1]
  const out = new Uint8Array(header.getUint32(5, true))
  // Both are unsigned but held as signed, which keeps them out of floating point. Flipping the top bit compares them.
  const coder = Int32Array.of(-1, header.getInt32(HEADER_BYTES + 1), HEADER_BYTES + 5)

  function refill(): void {
    coder[RANGE] = (coder[RANGE] as number) << 8
    coder[CODE] = ((coder[CODE] as number) << 8) | (input[(coder[READ] as number)++] as number)
  }

  function bit(odds: Uint16Array, at: number): number {
    const range = coder[RANGE] as number
    const code = coder[CODE] as number
    const chance = odds[at] as number
    const bound = Math.imul(range >>> 11, chance)
    const isZero = (code ^ TOP) < (bound ^ TOP)
    odds[at] = isZero ? chance + ((2 * HALF - chance) >> 5) : chance - (chance >> 5)
    coder[RANGE] = isZero ? bound : (range - bound) | 0
    coder[CODE] = isZero ? code : (code - bound) | 0
    if ((coder[RANGE] as number) >>> 24 === 0) refill()
    return isZero ? 0 : 1
  }

  function evenBits(count: number): number {
    let value = 0
    for (let left = count; left > 0; left--) {
      const range = (coder[RANGE] as number) >>> 1
      const code = coder[CODE] as number
      const isZero = (code ^ TOP) < (range ^ TOP)
      value = 2 * value + (isZero ? 0 : 1)
      coder[RANGE] = range
      coder[CODE] = isZero ? code : (code - range) | 0
      if (range >>> 24 === 0) refill()
    }
    return value
  }

  function tree(odds: Uint16Array, base: number, count: number): number {
    let node = 1
    while (node < 1 << count) node = 2 * node + bit(odds, base + node)
    return node - (1 << count)
  }

  function reversedTree(odds: Uint16Array, base: number, count: number): number {
    let value = 0
    for (let rest = tree(odds, base, count), left = count; left > 0; left--, rest >>= 1) value = 2 * value + (rest & 1)
    return value
  }

  /** Two choices, then 16 short and 16 middling trees, then the long one. */
  function length(odds: Uint16Array, position: number): number {
    if (!bit(odds, 0)) return 2 + tree(odds, 2 + 8 * position, 3)
    return bit(odds, 1) ? 18 + tree(odds, 258, 8) : 10 + tree(odds, 130 + 8 * position, 3)
  }

  const [isMatch, isLongRepeat, choices, literals] = [model(192), model(192), model(48), model(0x300 << contextBits)]
  const [matchLengths, repeatLengths, slots, middles, lows] = [
    model(514),
    model(514),
    model(256),
    model(128),
    model(16),
  ]

  function distance(matchLength: number): number {
    const slot = tree(slots, 64 * Math.min(matchLength - 2, 3), 6)
    if (slot < 4) return slot
    const count = (slot >> 1) - 1
    const base = (2 | (slot & 1)) << count
    return (
      base +
      (slot < 14 ? reversedTree(middles, base - slot, count) : 16 * evenBits(count - 4) + reversedTree(lows, 0, 4))
    )
  }

  /** After a match, the byte that would have continued it picks the odds until a bit differs. */
  function literal(previous: number, expected: number): number {
    const base = 0x300 * (previous >> (8 - contextBits))
    let node = 1
    for (let place = 7, agrees = expected >= 0; place >= 0; place--) {
      const guess: number = (expected >> place) & 1
      const found = bit(literals, base + (agrees ? (1 + guess) << 8 : 0) + node)
      node = 2 * node + found
      agrees &&= found === guess
    }
    return node
  }

  /** The last four distances, the latest first. */
  const recent = new Int32Array(4)
  function promote(replaced: number, latest: number): void {
    for (let at = replaced; at > 0; at--) recent[at] = recent[at - 1] as number
    recent[0] = latest
  }

  for (let at = 0, state = 0; at < out.length; ) {
    const position = at & positionMask
    if (!bit(isMatch, 16 * state + position)) {
      out[at] = literal(
        at ? (out[at - 1] as number) : 0,
        state < 7 ? -1 : (out[at - 1 - (recent[0] as number)] as number),
      )
      state = state < 4 ? 0 : state < 10 ? state - 3 : state - 6
      at++
      continue
    }
    let count = 1
    if (!bit(choices, state)) {
      count = length(matchLengths, position)
      promote(3, distance(count))
      state = state < 7 ? 7 : 10
    } else {
      const which = bit(choices, 12 + state) && 1 + (bit(choices, 24 + state) && 1 + bit(choices, 36 + state))
      const isLong = which > 0 || bit(isLongRepeat, 16 * state + position)
      promote(which, recent[which] as number)
      if (isLong) count = length(repeatLengths, position)
      state = state < 7 ? (isLong ? 8 : 9) : 11
    }
    for (const end = at + count, back = 1 + (recent[0] as number); at < end; at++) out[at] = out[at - back] as number
  }
  return out
}
