/** Which pages share a browser's storage with others. */

interface Address {
  protocol: string
  hostname: string
}

/** Every page from disk is one origin to a browser's storage, and so are all of one owner's pages on these hosts. */
export function isKnownToShareOrigin({ protocol, hostname }: Address): boolean {
  return protocol === 'file:' || /\.(github\.io|gitlab\.io|codeberg\.page)$/.test(hostname)
}
