/** A reporter for `node --test`: the failures as JSON, each with the signal that ended its process, which `spec` omits. */

export default async function* failures(events) {
  const failed = []
  for await (const { type, data } of events) {
    if (type === 'test:fail') failed.push({ file: data.file, signal: data.details.error.signal })
  }
  yield JSON.stringify(failed)
}
