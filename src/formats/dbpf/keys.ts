import { GrafsError } from '../../io/index.js';
import { hex32 } from '../common/derived-names.js';

/** What a resource is found by. Only some versions have `instanceHigh`, which The Sims 2 calls the resource id. */
export interface ResourceKey {
  type: number;
  group: number;
  instanceHigh?: number;
  instance: number;
}

/** The type of version 1's list of compressed entries. */
export const DIRECTORY_TYPE = 0xe86b1eef;

const EXTENSIONS = new Map([
  [DIRECTORY_TYPE, 'dir'],
  [0x6534284a, 'exemplar'],
  [0x05342861, 'cohort'],
  [0x7ab50e44, 'fsh'],
  [0x5ad0e817, 's3d'],
  [0x2026960b, 'ltext'],
  [0x296678f7, 'sc4path'],
  [0xca63e2a3, 'lua'],
  [0x53545223, 'str'],
  [0x42484156, 'bhav'],
  [0x4f424a44, 'objd'],
  [0x1c4a276c, 'txtr'],
  [0x220557da, 'stbl'],
  [0x545ac67a, 'simdata'],
  [0x00b2d882, 'dds'],
  [0x2f7d0004, 'png'],
  [0x0333406c, 'xml'],
  [0x034aeecb, 'casp'],
  [0x015a1849, 'geom'],
  [0x6b20c4f3, 'clip'],
]);

export function keyText({ type, group, instanceHigh, instance }: ResourceKey): string {
  return `${hex32(type)}_${hex32(group)}_${instanceHigh === undefined ? '' : hex32(instanceHigh)}${hex32(instance)}`;
}

export const keyName = (key: ResourceKey): string => `${keyText(key)}.${EXTENSIONS.get(key.type) ?? 'bin'}`;

/** Also takes the names that s3pe and Sims 4 Studio export under, such as `S4_220557DA_80000000_0012AB34CD56EF78%%+STBL.stbl`. */
const KEY_IN_NAME = /^(?:S[34]_)?([\da-f]{8})[_!-]([\da-f]{8})[_!-]([\da-f]{8})?([\da-f]{8})(?![\da-f])[^/]*$/i;

export function keyInName(name: string, isWide: boolean): ResourceKey | undefined {
  const match = KEY_IN_NAME.exec(name);
  if (!match) return undefined;
  const [type, group, high, instance] = match.slice(1).map((digits = '0') => Number.parseInt(digits, 16));
  if (isWide) return { type, group, instanceHigh: high, instance };
  return high === 0 ? { type, group, instance } : undefined;
}

export function requireKey(name: string, isWide: boolean): ResourceKey {
  const key = keyInName(name, isWide);
  if (key) return key;
  const example = keyName({ type: 0x220557da, group: 0, instanceHigh: isWide ? 0 : undefined, instance: 1 });
  throw new GrafsError('refused', `DBPF stores no names, so the game could not find "${name}"`, {
    hint: `Name the file by its type, group and instance, such as ${example}.`,
  });
}
