// Preloaded with `node -r`, this makes the temporary folder act like a FAT or exFAT disk under Windows:
// - letter case is ignored, there are no hard links and no inode numbers, and times are rounded to two seconds;
// - a file that is open cannot be replaced or moved, and neither can a folder with such a file in it;
// - a virus scanner holds every new file, so that the first attempt to move it fails;
// - files whose paths match $HELD stay held, as by a running game.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { constants, tmpdir } = require('node:os');
const { basename, dirname, join, resolve, sep } = require('node:path');

const real = { ...fs, nativeRealpath: fs.realpathSync.native };
const ROOT = real.nativeRealpath(tmpdir()) + sep;
const HELD = process.env.HELD && new RegExp(process.env.HELD);
const openFiles = new Map();
/** By folder, the names in it and those about to be made, by their lower case. */
const listings = new Map();
const scanned = new Set();

const exists = (path) => real.existsSync(path);

function spelling(given) {
  if (typeof given !== 'string') return given;
  const path = resolve(given);
  if (!path.startsWith(ROOT) || exists(path)) return given;
  const folder = resolve(spelling(dirname(path)));
  const wanted = basename(path).toLowerCase();
  if (!exists(folder) || !real.statSync(folder).isDirectory()) return given;
  if (!listings.has(folder))
    listings.set(folder, new Map(real.readdirSync(folder).map((name) => [name.toLowerCase(), name])));
  const listing = listings.get(folder);
  if (!listing.has(wanted) || !exists(join(folder, listing.get(wanted)))) listing.set(wanted, basename(path));
  const found = join(folder, listing.get(wanted));
  return found === path ? given : found;
}

function fail(code, syscall, path) {
  throw Object.assign(new Error(`${code}: ${syscall} '${path}'`), {
    code,
    errno: -constants.errno[code],
    syscall,
    path,
  });
}

function coarse(stats) {
  if (!stats) return stats;
  for (const time of ['mtime', 'ctime']) {
    const rounded = Math.floor(Number(stats[`${time}Ms`]) / 2000) * 2000;
    if (typeof stats.size === 'bigint') stats[`${time}Ns`] = BigInt(rounded) * 1_000_000n;
    stats[`${time}Ms`] = stats.size.constructor(rounded);
  }
  stats.ino = stats.size.constructor(0);
  return stats;
}

const isOpen = (path) => [...openFiles.values()].some((open) => (open + sep).startsWith(resolve(path) + sep));

for (const name of ['chmod', 'exists', 'mkdir', 'readdir', 'readFile', 'realpath', 'rmdir', 'unlink', 'writeFile']) {
  fs[`${name}Sync`] = (path, ...rest) => real[`${name}Sync`](spelling(path), ...rest);
}
fs.realpathSync.native = (path, ...rest) => real.nativeRealpath(spelling(path), ...rest);
for (const name of ['statSync', 'lstatSync', 'fstatSync']) {
  fs[name] = (path, ...rest) => coarse(real[name](spelling(path), ...rest));
}
fs.copyFileSync = (from, to, mode) => real.copyFileSync(spelling(from), spelling(to), mode);
fs.linkSync = (from) => fail('EPERM', 'link', from);
fs.openSync = (path, ...rest) => {
  const descriptor = real.openSync(spelling(path), ...rest);
  if (typeof path === 'string') openFiles.set(descriptor, resolve(spelling(path)));
  return descriptor;
};
fs.closeSync = (descriptor) => {
  openFiles.delete(descriptor);
  real.closeSync(descriptor);
};
fs.rmSync = (path, options) =>
  HELD?.test?.(path) ? fail('EBUSY', 'unlink', path) : real.rmSync(spelling(path), options);
fs.renameSync = (from, to) => {
  const [source, target] = [spelling(from), spelling(to)];
  if (!scanned.has(source)) {
    scanned.add(source);
    fail('EBUSY', 'rename', from);
  }
  if (isOpen(source) || isOpen(target) || HELD?.test?.(target)) fail('EPERM', 'rename', from);
  if (exists(target) && real.statSync(target).isDirectory()) fail('EPERM', 'rename', from);
  real.renameSync(source, target);
};
syncBuiltinESMExports();
