import { baseName, MemorySource, type Source, splitExtension } from '../../../io/index.js';
import { type Finder, tidyPath } from '../../finder.js';
import type { Job } from '../job.js';

export interface Clip {
  name: string;
  fileName: string;
  /** Asked for by the user, so failing to use it is an error. */
  isRequired?: boolean;
  open(): Promise<Source>;
}

const MISSING_CLIPS_SHOWN = 5;
const LONGEST_PATH = 260;

/** The clips that were given, then those of the model's `.cal`, then `<model>_<clip>` files beside it. Each file once. */
export async function findClips(
  job: Job,
  finder: Finder,
  given: readonly Source[],
  hasBones: boolean,
): Promise<Clip[]> {
  const clips: Clip[] = given.map((source) => {
    const fileName = baseName(source.name);
    return { name: splitExtension(fileName)[0], fileName, isRequired: true, open: async () => source };
  });
  const givenNames = new Set(clips.map(({ fileName }) => fileName.toLowerCase()));
  const isGiven = (path: string): boolean => givenNames.has(baseName(path).toLowerCase());
  const taken = new Set<string>();
  const add = (name: string, path: string): void => {
    if (taken.has(path) || isGiven(path)) return;
    taken.add(path);
    clips.push({ name, fileName: baseName(path), open: async () => new MemorySource(await finder.read(path), path) });
  };

  if (hasBones) {
    const missing = new Set<string>();
    for (const { name, written } of await readList(job, finder, `${finder.stem}.cal`, new Set())) {
      const path = await finder.find(written, ['.caf']);
      if (path) add(name, path);
      else if (!isGiven(written)) missing.add(baseName(written));
    }
    const more = missing.size > MISSING_CLIPS_SHOWN ? ` and ${missing.size - MISSING_CLIPS_SHOWN} more` : '';
    if (missing.size > 0) job.warn(`clips not found: ${[...missing].slice(0, MISSING_CLIPS_SHOWN).join(', ')}${more}`);
  }

  const prefix = `${finder.stem.toLowerCase()}_`;
  const isClip = (path: string): boolean => {
    const name = baseName(path).toLowerCase();
    return name.startsWith(prefix) && name.endsWith(hasBones ? '.caf' : '.anm');
  };
  for (const path of (await finder.siblings()).filter(isClip).sort())
    add(baseName(path).slice(prefix.length, -4), path);
  return clips;
}

/** A `.cal` has lines of `clip = path.caf`, `$setting = value` and `// comments`. */
async function readList(
  job: Job,
  finder: Finder,
  wanted: string,
  seen: Set<string>,
): Promise<{ name: string; written: string }[]> {
  const path = await finder.find(wanted, ['.cal']);
  if (!path || seen.has(path)) return [];
  seen.add(path);
  const bytes = await job.optional(`clip list ${baseName(path)}`, () => finder.read(path));
  let listed: { name: string; written: string }[] = [];
  let folder = 'animations';
  for (const line of new TextDecoder().decode(bytes).split(/[\r\n]+/)) {
    const [name, value] = line
      .split('//')[0]
      .split('=', 2)
      .map((part) => part.trim());
    if (!name || !value || value.length > LONGEST_PATH) continue;
    if (/^(\$anim(ation)?dir(ectory)?|#filepath)$/i.test(name)) folder = value;
    else if (/^\$include$/i.test(name)) listed = listed.concat(await readList(job, finder, value, seen));
    else if (/^[^$#]/.test(name) && /\.caf$/i.test(value))
      listed.push({ name, written: tidyPath(`${folder}/${value}`) });
  }
  return listed;
}
