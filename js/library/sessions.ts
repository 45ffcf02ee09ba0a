/** What the command prints from. */
export interface Sessions {
  readonly ids: string[]
  json(): Iterable<Uint8Array>
}
