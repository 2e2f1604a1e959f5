import type { Format, ReadContext } from '../../archive/format.js';
import { latin1Text, MEMORY_SCRATCH, type Source, splitExtension } from '../../io/index.js';
import { scriptFormat } from '../index.js';
import { Script, type ScriptOptions } from '../script.js';
import { matchSignatures, mayPassChecks, type Signatures, type Subject, signaturesOf } from './signatures.js';
import { extensionOf, isPromising, rate, wordsOf } from './trial.js';

export interface ScriptText {
  text: Uint8Array | string;
  options: ScriptOptions;
}

interface Candidate extends ScriptText {
  script: Script;
  signatures: Signatures;
}

/** From this many telling bytes on, a signature is evidence in itself. */
const TELLING_BYTES = 3;
const HEAD_BYTES = 4096;
const OPENING_BYTES = 1024;
/** A longer script with no signature is tried only if it mentions the file's extension. */
const LONGEST_STRANGER = 100;
/** Scripts know these signatures as those of one game's executable, pictures or sounds. Most such files are not that. */
const EVERYDAY =
  /^(\x7fELF|MZ|\x89PNG|\xff\xd8\xff|GIF8|%PDF|RIFF|FORM....(AIF|8SVX)|OggS|fLaC|ID3|DDS |BM|<|\xef\xbb\xbf|....ftyp)/s;

const lengthOf = ({ script }: Candidate): number => script.parsed.statements.length;

/** Most scripts refuse a file at their first IDString, so what follows it is parsed only for a file that gets that far. */
function shelve({ text, options }: ScriptText): { opening?: Signatures; whole(): Candidate } {
  const parse = (part: ScriptText['text']): Candidate => {
    const script = new Script(part, { ...options, stopAtDamage: true });
    return { text, options, script, signatures: signaturesOf(script.parsed.statements) };
  };
  const start = text.slice(0, OPENING_BYTES);
  const check = /^[ \t]*idstring\b.*(?=[\r\n])/im.exec(typeof start === 'string' ? start : latin1Text(start));
  let candidate: Candidate | undefined;
  return {
    opening: check ? parse(start.slice(0, check.index + check[0].length)).signatures : undefined,
    whole: () => (candidate ??= parse(text)),
  };
}

/** Finds, among many scripts, the one that reads a file: by signature first, and then by short trial runs. */
export function scriptFinder(
  scripts: readonly ScriptText[],
): (source: Source, context: ReadContext) => Promise<Format | undefined> {
  const shelf = scripts.map(shelve);
  return async (source, context) => {
    const head = latin1Text(source.head(HEAD_BYTES));
    const ends = head + latin1Text(source.read(Math.max(source.size - HEAD_BYTES, 0)));
    const subject = subjectOf(source, head, context);
    const fitting = shelf.flatMap(({ opening, whole }) => {
      if (opening && matchSignatures(opening, subject) === undefined) return [];
      const weight = matchSignatures(whole().signatures, subject);
      return weight === undefined ? [] : [{ candidate: whole(), weight }];
    });
    fitting.sort((a, b) => lengthOf(a.candidate) - lengthOf(b.candidate));
    const isEveryday = EVERYDAY.test(head) || isText(head);
    const folder = { open: (path: string) => context.folder.open(path), list: () => [] };
    const trialContext = { ...context, folder, scratch: MEMORY_SCRATCH };
    for (const signed of isEveryday ? [true] : [true, false]) {
      let best: { candidate: Candidate; score: number } | undefined;
      for (const { candidate, weight } of fitting) {
        if (weight >= TELLING_BYTES !== signed) continue;
        // Much longer scripts take most of the time, and seldom beat a short one that has proved itself.
        if (!signed && best && lengthOf(candidate) > 2 * lengthOf(best.candidate) + 10) break;
        const { script } = candidate;
        if (!signed && !(isWorthTrying(candidate, ends, context) && (await isPromising(script, source, trialContext))))
          continue;
        const score = await rate(
          script,
          source,
          trialContext,
          isEveryday ? 'everyday' : signed ? 'signed' : 'unsigned',
        );
        if (score > 0 && score + weight / 100 > (best?.score ?? 0)) best = { candidate, score: score + weight / 100 };
      }
      if (best) return scriptFormat(best.candidate.text, best.candidate.options);
    }
    return undefined;
  };
}

function subjectOf(source: Source, head: string, { fileName, folder }: ReadContext): Subject {
  return {
    size: source.size,
    read: (offset, length) =>
      offset + length > HEAD_BYTES && source.has(offset, length)
        ? latin1Text(source.read(offset, length))
        : head.slice(offset, offset + length),
    hasSibling: (extension) =>
      folder.open(`${splitExtension(fileName)[0]}.${extension.replace(/^\./, '')}`) !== undefined,
  };
}

function isText(head: string): boolean {
  return ![...head].some((char) => char < '\t' || (char > '\r' && char < '\x1b'));
}

/** Compiling costs more than a short trial, so the text rules out what it can among the scripts with no signature. */
function isWorthTrying({ script, signatures, text }: Candidate, ends: string, context: ReadContext): boolean {
  const { statements } = script.parsed;
  const uses = (...commands: string[]): boolean => statements.some(({ command }) => commands.includes(command));
  // With no loop there are too few files to judge by, and a script that searches cuts any file into neat pieces.
  if (!uses('for', 'do', 'callfunction') || !mayPassChecks(signatures, ends)) return false;
  if (statements.length <= LONGEST_STRANGER && !uses('findloc')) return true;
  return wordsOf(typeof text === 'string' ? text : latin1Text(text)).includes(extensionOf(context));
}
