/** Invented logs for when no real ones are given, with the line sizes of real ones: median 1.2 KB, 99th centile 46 KB. */

import { session } from '../www/demo/transcript.js'

const CODE =
  'export const label = (item) => "name: " + item.name.replace(/\\s+/g, " ")\n  // Keep amounts in whole cents.\n'

export function inventProjects() {
  let seed = 1
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647
    return seed / 2_147_483_647
  }
  const text = () => {
    const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random())
    const length = Math.min(800_000, Math.round(Math.exp(6.7 + 1.6 * normal)))
    return CODE.repeat(length / CODE.length + 1).slice(0, length)
  }
  const work = (agent, calls) => {
    for (let call = 0; call < calls; call++) {
      const content = text()
      agent.tool('Read', { file_path: `src/${call}.js` }, { result: content, toolUseResult: { file: { content } } })
    }
    return agent
  }
  return Array.from({ length: 20 }, () => {
    const main = work(session().prompt('Tidy the shop'), 60)
    for (let count = 0; count < 2; count++) work(main.dispatch('reviewer', { preloads: ['style'] }), 26).finish(text())
    const files = Object.entries(main.say('Done.').files())
    return Object.fromEntries(files.map(([path, text]) => [path.slice(path.indexOf('/') + 1), Buffer.from(text)]))
  })
}
