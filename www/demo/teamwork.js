/** A session with teammates and a workflow, whose logs are not quite whole. */

import { sessionIn, work } from './routine.js'
import { skillBody } from './texts.js'

const RUN = 'wf_5d1c07aa-e42'
const LANGUAGES = ['French', 'German', 'Spanish']

const message = (from, text) => `<teammate-message teammate_id="${from}">\n${text}\n</teammate-message>`

export function teamwork() {
  const main = sessionIn('handbook', {
    id: '2b9e7a41-6c05-4d83-b7f2-0a3e5c918d64',
    title: 'Translate the returns policy',
    startedAt: '2026-12-12T13:20:00Z',
  })
  work(main.prompt('Rewrite the returns policy in plain words, then translate it.'), 5)
  rewrite(main)
  const translators = translate(main)
  const lost = main.dispatch('reviewer', { description: 'Check the translations' }).finish()
  main.say('The policy is rewritten and in three more languages.').costState(1.24)
  // Two records on one line, as a crash leaves them.
  main.lines.splice(3, 2, main.lines[3] + main.lines[4])

  const files = main.files()
  delete files[lost.path]
  for (const [at, agent] of translators.entries()) {
    const path = agent.path.replace('subagents/', `subagents/workflows/${RUN}/`)
    const meta = { agentType: 'workflow-subagent', description: LANGUAGES[at], workflowPhase: 'Translate' }
    Object.assign(files, { [path]: files[agent.path], [path.replace('.jsonl', '.meta.json')]: JSON.stringify(meta) })
    delete files[agent.path]
  }
  return files
}

function rewrite(main) {
  const spawn = (name, prompt) => {
    const input = { name, team_name: 'policy', subagent_type: 'general-purpose', description: prompt, prompt }
    main.tool('Agent', input, { result: 'Spawned successfully.', toolUseResult: { status: 'teammate_spawned' } })
    return main.helper(message('team-lead', prompt), { model: 'claude-sonnet-4-5' })
  }
  const [writer, editor] = [spawn('writer', 'Rewrite the policy'), spawn('editor', 'Question every sentence')]
  work(editor, 3).say('Ready for a draft.')
  for (const [draft, reply] of [
    ['The first draft is in `returns.md`.', 'Who pays the postage? It does not say.'],
    ['We pay it; that is now the second sentence.', 'Good. Nothing more from me.'],
  ]) {
    work(writer, 7, { edits: true }).say(draft)
    editor.now = writer.now
    work(editor.prompt(message('writer', draft)), 4).say(reply)
    writer.now = editor.now
    writer.prompt(message('editor', reply))
  }
  main.now = writer.say('Finished.').now
}

function translate(main) {
  const launched = { status: 'async_launched', runId: RUN, workflowName: 'translate-all' }
  main.tool(
    'Workflow',
    { description: 'Translate the policy' },
    { result: 'Workflow launched.', toolUseResult: launched },
  )
  const agents = LANGUAGES.map((language, at) => {
    const agent = main.helper(`Translate returns.md into ${language}.`)
    return work(agent.skill('translate', { args: language, body: skillBody('translate', 4000) }), 5 + 2 * at).say(
      'Done.',
    )
  })
  main.now = Math.max(...agents.map((agent) => agent.now))
  return agents
}
