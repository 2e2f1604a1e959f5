import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

/** The built app. `npm test` builds it first. */
export const APP = fileURLToPath(new URL('../../dist/web', import.meta.url));

export const onPath = (names) =>
  names
    .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);

/** The program that CHROMIUM names, or else the first on PATH. */
export const CHROMIUM = process.env.CHROMIUM ?? onPath(['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe']);

/** Software rendering gives WebGL on a machine with no graphics card. */
export const LAUNCH = {
  executablePath: CHROMIUM,
  args: [
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--enable-unsafe-swiftshader',
  ],
};

export const launchChromium = () => chromium.launch(LAUNCH);
