import { HASH, hashText } from '../../codecs/compression/mpq/cipher.js';
import { GrafsError } from '../../io/index.js';
import { FREE, type SlotRow, VACATED } from './header.js';
import { hashesOf } from './names.js';

/** A file of the edited archive, as far as the hash table goes. */
export interface Slotted {
  name?: string;
  /** Its old slot, if it stays under the same name. */
  old?: SlotRow;
  locale: number;
  block: number;
}

const unused = (block: number): SlotRow => ({ hashA: FREE, hashB: FREE, locale: 0xffff, platform: 0xffff, block });

/**
 * The hash table after an edit. A name's search starts at a slot that only the name can tell, so the table can grow
 * only if every name is known. Until it must, the files that stay keep their slots.
 */
export function arrangeSlots(
  old: readonly SlotRow[],
  leaving: ReadonlySet<SlotRow>,
  files: readonly Slotted[],
): SlotRow[] {
  const blockOf = new Map(files.map((file) => [file.old, file.block]));
  let slots = old.map((slot) =>
    leaving.has(slot) ? unused(VACATED) : { ...slot, block: blockOf.get(slot) ?? slot.block },
  );
  let homeless = files.filter((file) => !file.old);
  const room = slots.filter(({ block }) => block >= VACATED).length;
  const isNamed = files.every(({ name }) => name !== undefined);
  // A search for a missing name ends at a free slot, so one is left where that is possible.
  if (homeless.length > 0 && homeless.length >= room && isNamed) {
    slots = Array.from({ length: 2 ** Math.ceil(Math.log2(Math.max((files.length * 4) / 3 + 1, old.length))) }, () =>
      unused(FREE),
    );
    homeless = [...files];
  } else if (homeless.length > room) {
    throw new GrafsError(
      'limit',
      `its hash table has room for ${room} more files, and cannot grow while some names are unknown`,
      {
        hint: 'Give the missing names with --names.',
      },
    );
  }
  for (const { name = '', locale, block } of homeless) {
    let place = hashText(name, HASH.slot) % slots.length;
    while (slots[place].block < VACATED) place = (place + 1) % slots.length;
    slots[place] = { ...hashesOf(name), locale, platform: 0, block };
  }
  return slots;
}
