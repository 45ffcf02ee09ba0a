/** The build resolves this to `www/demo/index.js`. */
declare module 'sidetrace-demo' {
  /** Invented logs as text by path, and the session to open first. */
  export function demo(): { files: Record<string, string>; sessionId: string }
}
