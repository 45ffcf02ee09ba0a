/** The page's words for the model's values. */

import type { Link, MarkKind, Session, SkillSource } from 'sidetrace'
import { dateAndClock, withoutMarkdown } from './format.js'

export const SKILL_SOURCES: Record<SkillSource, string> = {
  invoked: 'called by the model',
  preloaded: 'preloaded by the agent’s definition',
  injected: 'put into the context by a hook',
  typed: 'typed by the user',
  forked: 'run as an agent of its own',
  read: 'inferred from a read of its SKILL.md',
}

export const LINKS: Record<Link, string> = {
  sidecar: 'its sidecar file',
  result: 'the call’s result',
  progress: 'progress records',
  'result-text': 'the text of the call’s result',
  notification: 'a notification',
  prompt: 'its prompt',
  name: 'its name',
  folder: 'its folder',
  dispatch: 'the call alone',
}

export const MARKS: Record<MarkKind, string> = {
  'api-error': 'API error',
  interrupt: 'Interrupted',
  answer: 'Answer',
  vote: 'Vote',
  restart: 'Restart',
  winner: 'Winner',
  stop: 'Stopped',
}

export function titleOf({ title, startedAt }: Pick<Session, 'title' | 'startedAt'>): string {
  if (title) return withoutMarkdown(title)
  return startedAt ? `Session of ${dateAndClock(startedAt)}` : 'Untitled session'
}
