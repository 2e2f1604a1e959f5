import { GrafsError, type Source } from '../io/index.js';
import { readContext, recognise } from '../library/open.js';

/** What a system runs or loads. A game's own scripts, such as Lua or GDScript, are not among them. */
const PROGRAM_NAME =
  /\.(exe|dll|asi|com|scr|sys|ocx|cpl|drv|msi|pif|lnk|url|hta|reg|bat|cmd|ps1|vbs|vbe|wsf|jar|node|pyd|so(\.\d+)*|dylib|sh|command|desktop|appimage|x86|x86_64)$|\.app\/Contents\/(MacOS|Frameworks)\//i;
/** Windows and DOS, Linux, macOS in four forms, and a script with its interpreter. */
const PROGRAM_SIGNATURES = [
  'MZ',
  '\x7fELF',
  '\xcf\xfa\xed\xfe',
  '\xce\xfa\xed\xfe',
  '\xfe\xed\xfa',
  '\xca\xfe\xba\xbe',
  '#!',
];

export function isProgram(name: string, content?: Source): boolean {
  return PROGRAM_NAME.test(name) || PROGRAM_SIGNATURES.some((signature) => content?.startsWith(signature));
}

/** Whether content that a mod brings whole is an archive with a program in it, as engines load libraries from those too. */
export async function holdsProgram(name: string, content: Source): Promise<boolean> {
  const { archive } = await recognise(content, await readContext(name, {}));
  return archive?.entries.some((entry) => isProgram(entry.path)) ?? false;
}

/** True, or a function that asks the player about the named files. */
export type Consent = boolean | ((programs: string[]) => Promise<boolean>);

export async function requireConsent(programs: string[], consent: Consent | undefined, mod: string): Promise<void> {
  if (programs.length === 0 || (typeof consent === 'function' ? await consent(programs) : consent)) return;
  const more = programs.length > 5 ? ` and ${programs.length - 5} more` : '';
  const reason = `the mod "${mod}" adds or changes a program or library: ${programs.slice(0, 5).join(', ')}${more}`;
  throw new GrafsError('refused', reason, {
    hint: 'Nothing was changed. Such a file can do anything that you can. If you trust its author, give --allow-programs.',
  });
}
