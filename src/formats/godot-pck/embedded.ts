import { Cursor, type Field, isBadInput, type Source, u32, u64 } from '../../io/index.js';
import { peSections } from '../common/pe-sections.js';
import { SIGNATURE, Trailer } from './structures.js';

const MACH_O_SIGNATURES = ['\xcf\xfa\xed\xfe', '\xce\xfa\xed\xfe', '\xca\xfe\xba\xbe'];
const SECTION_NAME = 'pck';
/** The pack starts within this many bytes of its section's start. */
const SECTION_SLACK = 8;

/** The section of a Windows or Linux program that keeps tools such as `strip` from cutting the pack off. */
export interface Section {
  offset: number;
  size: number;
  sizeField: Field<number>;
  sizeFieldOffset: number;
}

export interface Place {
  start: number;
  section?: Section;
}

/** Where the pack lies: at the start of the file, or inside a program. */
export function findPack(source: Source): Place | undefined {
  if (source.startsWith(SIGNATURE)) return { start: 0 };
  const findSection = source.startsWith('MZ') ? peSection : source.startsWith('\x7fELF') ? elfSection : undefined;
  if (!findSection && !MACH_O_SIGNATURES.some((signature) => source.startsWith(signature))) return undefined;
  let section: Section | undefined;
  try {
    section = findSection?.(source);
  } catch (error) {
    // The trailer still finds the pack in a program whose headers are odd.
    if (!isBadInput(error)) throw error;
  }
  for (let slack = 0; section && slack < SECTION_SLACK; slack++) {
    if (source.startsWith(SIGNATURE, section.offset + slack)) return { start: section.offset + slack, section };
  }
  const start = startByTrailer(source);
  return start === undefined ? undefined : { start };
}

/** Where the pack starts, if the file ends with a trailer that leads to it. */
export function startByTrailer(source: Source): number | undefined {
  const offset = source.size - Trailer.size;
  if (offset < 0 || !source.startsWith(SIGNATURE, source.size - SIGNATURE.length)) return undefined;
  const { size } = new Cursor(source, offset).record(Trailer);
  return source.startsWith(SIGNATURE, offset - size) ? offset - size : undefined;
}

function peSection(source: Source): Section | undefined {
  const section = peSections(source).find(({ name }) => name === SECTION_NAME);
  return section && { ...section, sizeField: u32 };
}

function elfSection(source: Source): Section | undefined {
  const cursor = new Cursor(source, 4);
  const isWide = cursor.u8() === 2;
  const address = (): number => (isWide ? cursor.u64() : cursor.u32());
  const offsetField = isWide ? 0x18 : 0x10;
  cursor.position = isWide ? 0x28 : 0x20;
  const table = address();
  const [rowSize, count, namesRow] = [cursor.skip(10).u16(), cursor.u16(), cursor.u16()];
  cursor.position = table + namesRow * rowSize + offsetField;
  const names = address();
  for (let row = table; row < table + count * rowSize; row += rowSize) {
    cursor.position = row;
    if (!source.startsWith(`${SECTION_NAME}\0`, names + cursor.u32())) continue;
    cursor.position = row + offsetField;
    return { offset: address(), sizeField: isWide ? u64 : u32, sizeFieldOffset: cursor.position, size: address() };
  }
  return undefined;
}
