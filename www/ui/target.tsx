import { relativePath } from '../lib/format.js'

/** What a call worked on. A path is shown from the project, and is cut in the middle so that its file's name stays. */
export function Target({ text, project }: { text: string; project: string | null | undefined }) {
  const shown = relativePath(text, project)
  const isPath = shown !== text || !/\s/.test(text)
  const cut = isPath ? Math.max(shown.lastIndexOf('/'), shown.lastIndexOf('\\'), 0) : 0
  return (
    <span class="target" title={text}>
      {cut > 0 && <span class="clip folders">{shown.slice(0, cut)}</span>}
      <span class="clip">{shown.slice(cut)}</span>
    </span>
  )
}
