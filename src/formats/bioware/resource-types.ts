import { type Encoding, GrafsError, splitExtension, untilNul } from '../../io/index.js';

// BioWare's engines store a resource's name without its extension, and its type as a number.

export interface ResourceTypes {
  extensionOf(type: number): string;
  typeOf(extension: string): number | undefined;
}

/** Each key is the first of a run of consecutive types. A dash skips one. Unknown types are spelt `type1234`. */
function resourceTypes(runs: Record<number, string>): ResourceTypes {
  const extensions = new Map<number, string>();
  const types = new Map<string, number>();
  for (const [first, run] of Object.entries(runs)) {
    run.split(' ').forEach((extension, index) => {
      if (extension === '-') return;
      extensions.set(Number(first) + index, extension);
      types.set(extension, Number(first) + index);
    });
  }
  return {
    extensionOf: (type) => extensions.get(type) ?? `type${type}`,
    typeOf: (extension) =>
      types.get(extension) ?? (/^type\d{1,5}$/.test(extension) ? Number(extension.slice(4)) : undefined),
  };
}

const AURORA = {
  0: 'res bmp mve tga wav - plt ini bmu mpg txt wma wmv xmv',
  2000: 'plh tex mdl thg - fnt - lua slt nss ncs mod are set ifo bic wok 2da tlk',
  2022: 'txi git bti uti btc utc - dlg itp btt utt dds bts uts ltr gff fac bte ute btd utd btp utp dft gic gui css ccs',
  2050: 'btm utm dwk pwk btg utg jrl sav utw 4pc ssf hak nwm bik ndb ptm ptt',
  3000: 'lyt vis rim pth lip bwm txb tpc mdx rsv sig',
  9997: 'erf bif key',
};

/** Neverwinter Nights, with its Enhanced Edition, and Knights of the Old Republic. */
export const AURORA_TYPES: ResourceTypes = resourceTypes({
  ...AURORA,
  2067: 'bak dat shd xbc wbm mtr ktx ttf sql tml sq3 lod gif png jpg caf jui',
});

/** Neverwinter Nights 2. */
export const ELECTRON_TYPES: ResourceTypes = resourceTypes({
  ...AURORA,
  2072: 'ttf',
  2110: 'png',
  3000: '- - - osc usc trn utr uen ult sef pfx cam lfx bfx upe ros rst ifx pfb zip wmp bbx tfx wlk xml scc',
  3033: 'ptx ltx trx',
  4000: 'mdb mda spt gr2 fxa fxe - jpg pwc',
});

export const INFINITY_TYPES: ResourceTypes = resourceTypes({
  1: 'bmp mve - wav wfx plt',
  1000: 'bam wed chu tis mos itm spl bcs ids cre are dlg 2da gam sto wmp eff bs chr vvc vef pro bio wbm fnt - gui sql',
  1028: 'pvrz glsl - - menu lua ttf png',
  2050: 'ini src',
});

export function resourceName(resref: Uint8Array, type: number, types: ResourceTypes, encoding: Encoding): string {
  return `${encoding.decode(untilNul(resref))}.${types.extensionOf(type)}`;
}

/** A new name's fields. The engines look for names in lower case. */
export function resourceKey(
  name: string,
  resrefBytes: number,
  types: ResourceTypes,
  encoding: Encoding,
): { resref: Uint8Array; type: number } {
  const [stem, extension] = splitExtension(name.toLowerCase());
  const type = types.typeOf(extension.slice(1));
  if (type === undefined) {
    throw new GrafsError('refused', `the extension of "${name}" is no resource type of the game`, {
      hint: 'A type that grafs does not know can be given by its number, as in name.type2100.',
    });
  }
  const resref = encoding.encode(stem);
  if (resref.length <= resrefBytes) return { resref, type };
  throw new GrafsError('limit', `the name "${stem}" takes ${resref.length} bytes; the format allows ${resrefBytes}`);
}
