import { programs } from 'sidetrace'

/** An environment whose home is `folder`, and in which no variable leads to a real program's logs. */
export function homeEnv(folder) {
  const moved = programs.flatMap(({ home }) => (home ? [[home.variable, '']] : []))
  return { ...Object.fromEntries(moved), HOME: folder, USERPROFILE: folder, SIDETRACE_STATE_DIR: `${folder}/state` }
}
