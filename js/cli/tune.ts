/** Sets V8 up for one short run. Only the command does this, since it has the process to itself. */

import { setFlagsFromString } from 'node:v8'

/**
 * Node 20 and 22 spend a quarter of a load's processor time optimising code that is done before that pays off.
 * Later ones do not, and would print an error for a flag that they have dropped.
 */
const IS_EAGER = Number.parseInt(process.versions.v8, 10) <= 12

/**
 * Call it before the wasm is compiled: V8 crashes if the loop flags change while it is optimising. It gives a function
 * to call once the logs are read.
 */
export function tuneForLoading(): () => void {
  if (!IS_EAGER) return () => {}
  setFlagsFromString('--wasm-tiering-budget=30000000 --no-wasm-loop-unrolling --no-wasm-loop-peeling --no-opt')
  return () => setFlagsFromString('--opt')
}
