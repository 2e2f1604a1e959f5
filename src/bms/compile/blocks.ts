import type { Statement } from '../syntax/tokens.js';

/** How a statement stands to the others. Each number is a statement's index, or -1. */
export interface Links {
  /** For If, Elif and Else, the next branch or the EndIf; for any other block, its other end. */
  partner: number;
  /** For the branches of an If, its EndIf. */
  end: number;
  /** The start of the innermost loop around it. */
  loop: number;
  /** The StartFunction around it. */
  owner: number;
  /** An Elif, Else or EndIf that follows no If. */
  stray: boolean;
  /** For both ends of a block: whether it may read or log anything. */
  usesFiles: boolean;
}

const FILE_COMMANDS = /^(get(dstring|ct|bits)?|[cs]?log|callfunction)$/;

/** Pairs the ends of blocks. Real scripts leave some unbalanced, so each kind is paired by itself and none must be. */
export function linkBlocks(statements: readonly Statement[]): Links[] {
  const links: Links[] = [];
  let branches: number[][] = [];
  let loops: number[] = [];
  let owner = -1;
  let lastFileUse = -1;
  let outside = { branches, loops };
  const pair = (start: number, end: number): void => {
    links[start].partner = end;
    links[end].partner = start;
    for (const side of [start, end]) links[side].usesFiles = lastFileUse > start;
  };
  for (const [index, { command }] of statements.entries()) {
    const link: Links = { partner: -1, end: -1, loop: loops.at(-1) ?? -1, owner, stray: false, usesFiles: false };
    if (FILE_COMMANDS.test(command)) lastFileUse = index;
    links.push(link);
    if (command === 'if') branches.push([index]);
    else if (command === 'elif' || command === 'else' || command === 'endif') {
      const chain = command === 'endif' ? branches.pop() : branches.at(-1);
      if (chain) links[chain[chain.length - 1]].partner = index;
      else link.stray = true;
      if (command === 'endif') for (const branch of chain ?? []) links[branch].end = index;
      else chain?.push(index);
    } else if (command === 'for' || command === 'do') loops.push(index);
    else if (command === 'next' || command === 'prev' || command === 'while') {
      const opener = command === 'while' ? 'do' : 'for';
      const depth = loops.findLastIndex((start) => statements[start].command === opener);
      if (depth >= 0) pair(loops.splice(depth)[0], index);
    } else if (command === 'startfunction') {
      if (owner < 0) outside = { branches, loops };
      [branches, loops, owner] = [[], [], index];
    } else if (command === 'endfunction' && owner >= 0) {
      pair(owner, index);
      for (const chain of branches) {
        links[chain[chain.length - 1]].partner = index;
        for (const branch of chain) links[branch].end = index;
      }
      ({ branches, loops } = outside);
      owner = -1;
    }
  }
  // An If that is never closed leaves the loop around it when it fails.
  for (const chain of branches) {
    const end = links[links[chain[0]].loop]?.partner ?? -1;
    if (end >= 0) links[chain[chain.length - 1]].partner = end + 1;
  }
  return links;
}
