import { join } from 'node:path'
import { chat, Database } from '../support/opencode.js'
import { expect, test } from './viewer.js'

test("OpenCode's folder opens while its database is being written, and can be followed", async ({ viewer }) => {
  const folder = join(viewer.scratch, 'opencode')
  const database = new Database(folder)
  try {
    database.add(chat(1)).addEvents(5).checkpoint()
    database.add(chat(2), 2).add(chat(3, { parent: 2, replies: [['Take the night train.', 5]] }), 2)
    await viewer.drop(folder)
    await viewer.ready()
    await expect(viewer.table('Sessions')).toContainText('Trip 1')
    await viewer.switch('Follow').click()
    database.add(chat(4), 2)
    await expect(viewer.table('Sessions')).toContainText('Trip 4')

    await viewer.rows('Sessions').getByText('Trip 2').click()
    await expect(viewer.page.locator('.heading').first()).toContainText('OpenCode')
    await viewer.read('scout')
    await expect(viewer.transcript).toContainText('Take the night train.')
  } finally {
    database.close()
  }
})
