import type { Source } from '../io/index.js';
import type { Bid, Confidence, Format, ReadContext } from './format.js';

export const SCORE: Readonly<Record<Confidence, number>> = {
  /** A long signature. If the file then cannot be read, it is reported as a damaged archive of this format. */
  certain: 100,
  /** A short or common signature. It takes a successful read to be sure. */
  likely: 60,
  /** No signature: only a plausible structure, perhaps with the right extension. */
  possible: 30,
  no: 0,
};

export function bid(confidence: Confidence, reason: string): Bid {
  return { score: SCORE[confidence], reason };
}

/** A bid for a file that has one of the signatures at `offset`, or undefined. */
export function signatureBid(
  source: Source,
  signatures: string | readonly string[],
  confidence: Confidence = 'certain',
  offset = 0,
): Bid | undefined {
  const found = [signatures].flat().find((signature) => source.startsWith(signature, offset));
  if (found === undefined) return undefined;
  const shown = found.replace(/[^ -~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return bid(confidence, offset === 0 ? `it starts with "${shown}"` : `it has "${shown}" at offset ${offset}`);
}

/** A format's answer as a bid, whichever way it was given. */
export function bidOf(format: Format, source: Source, context: ReadContext): Bid {
  const answer = format.detect(source, context) ?? 'no';
  if (typeof answer !== 'string') return answer;
  return bid(answer, answer === 'certain' ? 'it has the signature' : 'its structure fits');
}
