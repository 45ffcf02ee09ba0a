/** What the page and the command share: how they write the model's values, read what is typed, and choose sessions. */

export * from './agents.js'
export * from './choice.js'
export * from './cost.js'
export * from './names.js'
export * from './numbers.js'
export * from './origins.js'
export * from './profile.js'
export * from './spend.js'
export * from './times.js'
export * from './titles.js'
export * from './typed-dates.js'
export * from './typed-numbers.js'
