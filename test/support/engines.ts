import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

export const installed = (name) => [`/usr/games/${name}`, `/usr/bin/${name}`].find(existsSync);
export const [GODOT, DOOM, DARKPLACES] = ['godot3-server', 'dsda-doom', 'darkplaces-server'].map(installed);
export const FREEDOOM = '/usr/share/games/doom/freedoom1.wad';

/** Runs an engine in a sandbox, without a screen or sound, and gives all that it printed. */
export function runEngine(box, program, ...args) {
  const env = {
    ...process.env,
    HOME: box.root,
    XDG_DATA_HOME: box.root,
    SDL_VIDEODRIVER: 'dummy',
    SDL_AUDIODRIVER: 'dummy',
  };
  const { stdout, stderr } = spawnSync(program, args, {
    cwd: box.root,
    env,
    encoding: 'latin1',
    timeout: 40_000,
    input: '',
  });
  return stdout + stderr;
}
