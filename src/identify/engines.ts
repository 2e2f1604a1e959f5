/** The engines that a format's or a converter's id gives away. Formats that many engines use, such as ZIP, are left out. */
const BY_ID: [id: RegExp, engine: string][] = [
  [/^unity/, 'Unity'],
  [/^unreal/, 'Unreal Engine'],
  [/^godot/, 'Godot'],
  [/^renpy/, "Ren'Py"],
  [/^rgssad|^rpg-maker/, 'RPG Maker'],
  [/^gamemaker/, 'GameMaker'],
  [/^valve|^vtf/, 'Source'],
  [/^bethesda/, 'Gamebryo or Creation Engine'],
  [/^crytek/, 'CryEngine'],
  [/^xp3|^tlg/, 'KiriKiri'],
  [/^doom-wad/, 'id Tech 1'],
  [/^quake-pak/, 'Quake engine'],
  [/^build-/, 'Build'],
  [/^renderware|^gta-img/, 'RenderWare'],
  [/^electron/, 'Electron'],
  [/^infinity/, 'Infinity Engine'],
  [/^arma/, 'Real Virtuality'],
  [/^gothic/, 'ZenGin'],
];

/** The files that an engine ships with every game, as patterns for a lower-case path. */
const BY_PATH: [path: RegExp, engine: string][] = [
  [/(^|\/)(unityplayer\.(dll|so|dylib)|globalgamemanagers|unity default resources)$/, 'Unity'],
  [/\.(uasset|umap|upk|uproject)$|-shipping\.exe$/, 'Unreal Engine'],
  [/(^|\/)(project\.(binary|godot)|engine\.cfb)$/, 'Godot'],
  [/\.rpyc$/, "Ren'Py"],
  [/(^|\/)(rpg_core\.js|rmmz_core\.js|rgss\d+\w*\.dll|rpg_rt\.(exe|ldb))$/, 'RPG Maker'],
  [/(^|\/)gameinfo\.txt$/, 'Source'],
  [/(^|\/)gameinfo\.gi$/, 'Source 2'],
  [/(^|\/)liblist\.gam$/, 'GoldSrc'],
  [/(^|\/)crysystem\.dll$/, 'CryEngine'],
  [/\.xnb$|(^|\/)(fna|monogame\.framework)\.dll$/, 'XNA or MonoGame'],
  [/\.love$|(^|\/)love\.dll$/, 'LÖVE'],
  [/(^|\/)(acsetup\.cfg|ac2game\.dat)$/, 'Adventure Game Studio'],
  [/(^|\/)(c[23]runtime\.js|c3main\.js)$/, 'Construct'],
  [/(^|\/)libcocos2d\w*\.(dll|so)$/, 'Cocos2d'],
  [/(^|\/)game\.(arci|projectc)$/, 'Defold'],
  [/(^|\/)(nscript\.dat|arc\.nsa)$/, 'NScripter'],
  [/\.wolf$/, 'Wolf RPG Editor'],
];

/** The engine that a file belongs to, by the id of what reads it or else by its path. */
export function engineOf(path: string, id?: string | null): string | undefined {
  const folded = path.replaceAll('\\', '/').toLowerCase();
  return (
    BY_ID.find(([pattern]) => id && pattern.test(id))?.[1] ?? BY_PATH.find(([pattern]) => pattern.test(folded))?.[1]
  );
}
