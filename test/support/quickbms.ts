import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';

/** The path of a QuickBMS executable to compare with. Tests that need it skip without it. */
export const quickbms = process.env.QUICKBMS;

/** OpenSSL 3 has RC4, DES and Blowfish only in a provider that is off by default. */
const WITH_OLD_CIPHERS = `openssl_conf = main
[main]
providers = providers
[providers]
default = active
legacy = active
[active]
activate = 1
`;

/** Runs a script on the first of `files`, and returns what it wrote, by path. */
export function runQuickBms(script, files: Record<string, Uint8Array>) {
  const folder = mkdtempSync(join(tmpdir(), 'grafs-peer-'));
  try {
    const output = join(folder, 'output');
    mkdirSync(output);
    writeFileSync(join(folder, 'script.bms'), script, 'latin1');
    writeFileSync(join(folder, 'openssl.cnf'), WITH_OLD_CIPHERS);
    for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
    const { status, stdout, stderr } = spawnSync(quickbms, ['-q', '-o', 'script.bms', Object.keys(files)[0], output], {
      cwd: folder,
      env: { ...process.env, OPENSSL_CONF: join(folder, 'openssl.cnf') },
      input: '',
      timeout: 60_000,
      encoding: 'latin1',
    });
    const written = readdirSync(output, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    return {
      status,
      stdout,
      stderr,
      files: Object.fromEntries(written.map((path) => [relative(output, path), new Uint8Array(readFileSync(path))])),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
