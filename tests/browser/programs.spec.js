import { session } from '../../www/demo/transcript.js'
import { codexFiles, geminiFiles } from '../support/programs.js'
import { expect, test } from './viewer.js'

test('a mixed folder opens, and so does a subagent of Codex CLI and of Gemini CLI', async ({ viewer }) => {
  const claudeCode = Object.entries(session({ title: 'Wrap the gifts' }).prompt('Wrap them').say('Wrapped.').files())
  const projects = Object.fromEntries(claudeCode.map(([path, text]) => [`.claude/projects/${path}`, text]))
  await viewer.drop(viewer.writeFiles({ ...projects, ...codexFiles(), ...geminiFiles() }, 'home'))
  await viewer.ready()
  await expect(viewer.table('Sessions')).toContainText('Wrap the gifts')

  for (const [title, program, agent, skill, output, reply] of [
    ['Bake the rye', 'Codex CLI', 'baker', 'kneading', 'Fold it twice.', 'It has risen.'],
    ['Age the cheese', 'Gemini CLI', 'taster', 'tasting', 'Smell it first.', 'Too sharp.'],
  ]) {
    await viewer.rows('Sessions').getByText(title).click()
    await expect(viewer.title).toHaveText(title)
    await expect(viewer.page.locator('.heading').first()).toContainText(program)
    await expect(viewer.agent(agent)).toContainText(skill)
    await viewer.read(agent)
    await expect(viewer.transcript).toContainText(reply)
    await viewer.transcript.locator('.row').filter({ hasText: skill }).getByRole('button').first().click()
    await expect(viewer.transcript).toContainText(output)
    await viewer.library()
  }
})

test('an archived Codex session is brought back before it is resumed', async ({ viewer }) => {
  for (const [folder, steps] of [
    ['sessions/2026/12/01', /bakery && codex resume [\w-]+”$/],
    ['archived_sessions', /bakery && codex unarchive ([\w-]+) && codex resume \1”$/],
  ]) {
    const files = Object.entries(codexFiles()).map(([path, text]) => [
      path.replace('sessions/2026/12/01', folder),
      text,
    ])
    await viewer.drop(viewer.writeFiles(Object.fromEntries(files), folder.slice(0, 8)))
    await expect(viewer.button('Resume')).toHaveAttribute('title', steps)
  }
})

test("a Codex agent's path is shown as it is spelled", async ({ page, viewer }) => {
  const [[path, log]] = Object.entries(codexFiles())
  const content = [{ type: 'input_text', text: 'Message Type: FINAL_ANSWER\nPayload:\nIt has risen.' }]
  const payload = { type: 'agent_message', author: '/root/plan', content }
  const mail = JSON.stringify({ timestamp: '2026-12-01T09:00:30Z', type: 'response_item', payload })
  await viewer.drop(viewer.writeFiles({ [path]: `${log}${mail}\n` }, 'home'))
  await viewer.ready()
  await viewer.read('main')
  await expect(page.locator('.row-label', { hasText: '/root/plan' })).toHaveText('/root/plan', { useInnerText: true })
})
