/** Encryption under a passphrase, by the browser's own PBKDF2 and AES-GCM. The key lives in this page's memory alone. */

/** Slows a guesser down, and takes its owner a fraction of a second. A lock states its own number, so this can grow. */
const ITERATIONS = 600_000
const SALT_BYTES = 16
const IV_BYTES = 12

export interface Sealed {
  iv: Uint8Array<ArrayBuffer>
  data: ArrayBuffer
}

/** What is stored so that the key can be made again. It holds nothing secret. */
export interface Lock {
  salt: Uint8Array<ArrayBuffer>
  iterations: number
  /** No bytes, sealed. Only the right key opens them. */
  proof: Sealed
}

export interface Cipher {
  lock: Lock
  key: CryptoKey
}

export async function newCipher(passphrase: string): Promise<Cipher> {
  const salt = crypto.getRandomValues(new Uint8Array(SALT_BYTES))
  const key = await keyOf(passphrase, salt, ITERATIONS)
  return { key, lock: { salt, iterations: ITERATIONS, proof: await seal(key, new Uint8Array()) } }
}

/** Undefined if the passphrase is not this lock's. */
export async function cipherOf(lock: Lock, passphrase: string): Promise<Cipher | undefined> {
  const key = await keyOf(passphrase, lock.salt, lock.iterations)
  return (await unseal(key, lock.proof)) && { key, lock }
}

export function fits(cipher: Cipher | undefined, lock: Lock): boolean {
  return cipher?.lock.salt.join() === lock.salt.join()
}

export async function seal(key: CryptoKey, bytes: Uint8Array): Promise<Sealed> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES))
  return { iv, data: await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, key, bytes as Uint8Array<ArrayBuffer>) }
}

/** Undefined if it is damaged, or was sealed with another key. */
export async function unseal(key: CryptoKey, { iv, data }: Sealed): Promise<Uint8Array | undefined> {
  try {
    return new Uint8Array(await crypto.subtle.decrypt({ name: 'AES-GCM', iv }, key, data))
  } catch {
    return undefined
  }
}

async function keyOf(passphrase: string, salt: Uint8Array<ArrayBuffer>, iterations: number): Promise<CryptoKey> {
  // Keyboards spell an accented letter in two ways.
  const typed = new TextEncoder().encode(passphrase.normalize('NFKC'))
  const material = await crypto.subtle.importKey('raw', typed, 'PBKDF2', false, ['deriveKey'])
  const method = { name: 'PBKDF2', hash: 'SHA-256', salt, iterations }
  return crypto.subtle.deriveKey(method, material, { name: 'AES-GCM', length: 256 }, false, ['encrypt', 'decrypt'])
}
