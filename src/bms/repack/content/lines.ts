import { latin1Bytes, latin1Text, MemorySource, type Source } from '../../../io/index.js';
import { escapeLine, unescapeC } from '../../syntax/escapes.js';
import { Refusal } from '../refusal.js';
import type { Destination, Segment } from '../trace/trace.js';
import { DestinationEdit } from './edits.js';

/** Whether an entry is a text file that SLog gathered from strings all over the archive. */
export function isLines(destination: Destination): boolean {
  return destination.parts[0]?.line !== undefined;
}

/** Each string's new text, without its label. Where lines have labels, those left out stay as they are. */
function textsOf(destination: Destination, content: Source): string[] {
  const known = destination.parts.map(({ line }) => line as NonNullable<Segment['line']>);
  const given = latin1Text(content.read())
    .replace(/^\xef\xbb\xbf/, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  const refuse = (reason: string): never => {
    throw new Refusal(reason, destination.parts[0].statement, { destination });
  };
  let lines = given;
  if (given.length !== known.length) {
    if (new Set(known.map(({ label }) => label)).size < known.length)
      refuse(`it must keep its ${known.length} lines, but has ${given.length}`);
    const byLabel = new Map(given.filter(Boolean).map((line) => [line.slice(0, line.indexOf('=') + 1), line]));
    lines = known.map(({ label, text }) => byLabel.get(label) ?? text);
    for (const { label } of known) byLabel.delete(label);
    if (byLabel.size > 0) refuse('one of its lines starts with no known ID');
  }
  return lines.map((line, index) => {
    const { label } = known[index];
    return line.startsWith(label)
      ? unescapeC(line.slice(label.length), 'lenient')
      : refuse(`its line ${index + 1} has lost its ID`);
  });
}

/** The text as SLog will write it, whatever line ends and escapes the editor left. */
export function canonicalLines(destination: Destination, content: Source): Source {
  const lines = textsOf(destination, content).map(
    (text, index) => `${destination.parts[index].line?.label}${escapeLine(text)}\r\n`,
  );
  return new MemorySource(latin1Bytes(lines.join('')), content.name);
}

export function distributeLines(destination: Destination, content: Source): DestinationEdit {
  const edit = new DestinationEdit();
  for (const [index, text] of textsOf(destination, content).entries()) {
    const segment = destination.parts[index];
    if (!segment.line || segment.line.text === segment.line.label + escapeLine(text)) continue;
    const bytes = segment.line.encode(text);
    if (!bytes)
      throw new Refusal(`the type of its line ${index + 1} cannot be written`, segment.statement, { destination });
    edit.stored.set(segment, { bytes: new MemorySource(bytes), storedSize: bytes.length, size: bytes.length });
  }
  return edit;
}
