import { convertedPath, exportAsset } from '../../assets/index.js';
import { findConverter, mayHoldAssets } from '../../catalogue/index.js';
import { baseName, type Encoding, GrafsError, isBadInput, LIMITS, loadEncoding, UTF8 } from '../../io/index.js';
import { peek, peekedContext } from '../jobs/peek.js';
import type { BatchContext, Handler, Remark, Task } from '../jobs/task.js';
import { ByteSearch } from './byte-search.js';
import { LineSearch } from './line-search.js';
import { type Line, patternOf, type Query } from './query.js';

interface Search {
  add(chunk: Uint8Array): void;
  /** Undefined if nothing matched. */
  finish(): Line[] | undefined;
}

/** Searches each entry: the text that it converts to if it has any, and otherwise its own bytes. */
export async function searching(task: Task, query: Query, context: BatchContext): Promise<Handler> {
  const start = searchStarter(query, query.encoding ? await loadEncoding(query.encoding) : UTF8);
  const searchWhole = (bytes: Uint8Array): Line[] | undefined => {
    const search = start();
    search.add(bytes);
    return search.finish();
  };
  return async (entry, onWrongChecksum) => {
    const peeked = await peek(entry, task, context, onWrongChecksum);
    const { head, facts } = peeked;
    const converter = typeof query.text === 'string' ? await findConverter(head, facts) : undefined;
    const remark: Remark = { mayHoldAssets: !converter && mayHoldAssets({ ...facts, head }) };
    let bytes = peeked.whole;
    if ((converter?.kind === 'text' || converter?.kind === 'file') && entry.size <= LIMITS.bufferBytes) {
      bytes = await peeked.read();
      // What cannot be converted is extracted raw, so that is what there is to search.
      const surroundings = peekedContext(bytes, facts, context, { encoding: query.encoding });
      const files = await exportAsset(converter, bytes, surroundings).catch((error) => {
        if (!isBadInput(error)) throw error;
        return [];
      });
      for (const file of files) {
        const forms =
          converter.kind === 'text'
            ? (await import('../../assets/text/exchange/po.js')).searchableForms(file.bytes)
            : [file.bytes];
        const name = baseName(convertedPath(entry.path, file));
        const lines = merged(forms.map(searchWhole))?.map((line) => ({ ...line, file: name }));
        if (lines) remark.lines = [...(remark.lines ?? []), ...lines];
      }
    }
    let size = bytes?.length ?? 0;
    if (bytes) {
      remark.lines ??= searchWhole(bytes);
      await context.advance(size);
    } else {
      const search = start();
      for await (const chunk of peeked.chunks()) {
        search.add(chunk);
        size += chunk.length;
        await context.advance(chunk.length);
      }
      remark.lines = search.finish();
    }
    return { size, remark: remark.lines || remark.mayHoldAssets ? remark : undefined };
  };
}

/** The matches in several forms of the same lines, each line in the first form that matched. */
function merged(results: (Line[] | undefined)[]): Line[] | undefined {
  if (!results.some(Boolean)) return undefined;
  const lines = results.flatMap((each) => each ?? []).sort((a, b) => a.number - b.number);
  return lines.filter(({ number }, index) => number !== lines[index - 1]?.number);
}

/** Exact text is sought as bytes, which is several times faster than decoding. */
function searchStarter(query: Query, encoding: Encoding): () => Search {
  const { text, ignoreCase, regex, lines = false } = query;
  if (typeof text === 'string' && (ignoreCase || regex || lines)) {
    const pattern = patternOf({ ...query, text });
    return () => {
      const search = new LineSearch(pattern, encoding, lines);
      const finish = (): Line[] | undefined => (search.finish().length === 0 ? undefined : lines ? search.lines : []);
      return { add: (chunk) => search.add(chunk), finish };
    };
  }
  const needles = typeof text === 'string' ? spellings(text, encoding) : [text];
  return () => {
    const search = new ByteSearch(needles);
    return { add: (chunk) => search.add(chunk), finish: () => (search.isFound ? [] : undefined) };
  };
}

function spellings(text: string, encoding: Encoding): Uint8Array[] {
  const wide = Uint8Array.from({ length: text.length * 2 }, (_, at) => text.charCodeAt(at >> 1) >> (at & 1 ? 8 : 0));
  const needles: Uint8Array[] = [new TextEncoder().encode(text), wide];
  try {
    if (encoding !== UTF8) needles.push(encoding.encode(text));
  } catch (error) {
    // Text that the encoding cannot spell can still occur as Unicode.
    if (!(error instanceof GrafsError)) throw error;
  }
  return needles;
}
