import { createArchive } from '../src/index.js';

const MENU = { Start: 'New game', Load: 'Load game', Quit: 'Quit' };

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

/** An Unreal table of version 0, with one namespace. Each key has the hash of its source text, which is 0 here. */
function locres(namespace: string, texts: Record<string, string>): Uint8Array {
  const string = (text: string): Buffer[] => [word(text.length + 1), Buffer.from(`${text}\0`)];
  const keys = Object.entries(texts).map(([key, text]) => [...string(key), word(0), ...string(text)]);
  return Buffer.concat([word(1), ...string(namespace), word(keys.length), ...keys.flat()]);
}

/** The files of a game folder of our own making, for the guide to translating. */
export async function exampleGame(): Promise<Record<string, Uint8Array>> {
  const files: [string, Uint8Array][] = [['Localization/en/Game.locres', locres('Menu', MENU)]];
  const { archive } = await createArchive(files, { format: 'unreal-pak', name: 'Quest.pak' });
  return { 'Quest/Paks/Quest.pak': archive.read() };
}
