/** The views that take many words. They are loaded only when one is asked for, so that JSON starts sooner. */

export { limitsText } from './limits.js'
export { listText } from './list.js'
export { profileText, subjectOf } from './profile.js'
export { printHits } from './search.js'
export { spendText } from './spend.js'
export { transcriptJson, transcriptText } from './transcript.js'
export { treeText } from './tree.js'
export { whatIfText } from './what-if.js'
