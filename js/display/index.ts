/** How the page and the command write the model's values. */

export * from './names.js'
export * from './numbers.js'
export * from './profile.js'
export * from './times.js'
export * from './titles.js'
