import { checkScript, type JobOptions, traceScript } from 'grafs';
import type { Item, Place, Script, Trace } from '../protocol.js';
import { inputOf, openPlace } from './places.js';

/** Runs a script for the workbench. A line that does not compile is reported even if the run never reaches it. */
export async function trace(
  { place, item, script }: { place: Place; item: Item; script: Script },
  job: JobOptions,
): Promise<Trace> {
  const { content: source, context } = await inputOf(await openPlace(place), item);
  const problems = await checkScript(script.bytes, { name: script.name });
  const { entries, reads, truncated, error } = await traceScript(script.bytes, source, {
    ...context,
    name: script.name,
    signal: job.signal,
  });
  if (error && !problems.some(({ line }) => line === error.line)) problems.push(error);
  return {
    problems,
    isTruncated: truncated,
    reads: reads.map(({ file, inArchive, ...read }) => (inArchive ? read : { ...read, elsewhere: file })),
    entries: entries.map((entry) => {
      const { name, offset, size, storedSize, parts } = entry;
      const extents = (parts ?? [entry]).filter((part) => part.source === source);
      return { name, offset, size, storedSize, ranges: extents.map((part) => [part.offset, part.storedSize]) };
    }),
  };
}
