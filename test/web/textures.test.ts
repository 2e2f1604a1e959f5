import { describe, it } from 'vitest';
import { encodeWebp } from '../../src/assets/pixels/webp.js';
import { draw } from '../assets/images/fixtures.js';
import { ctex } from '../assets/images/game-fixtures.js';
import { bytesOf, le16 } from '../support/bytes.js';
import { eventually, useApp } from './app.js';
import { CHROMIUM } from './chromium.js';
import { arfOf } from './fixtures.js';

describe.skipIf(!CHROMIUM)('textures whose decoders are WebAssembly, in Chromium', { timeout: 180_000 }, () => {
  const start = useApp();

  it('shows WebP and ASTC', async () => {
    const webp = ctex(4, 4, 5, [await encodeWebp(draw(4, 4, () => [200, 10, 20]))], { storage: 2 });
    const flatAstcBlock = bytesOf('\xfc\xfd', '\xff'.repeat(6), [0, 0xffff, 0, 0xffff].map(le16));
    const { open, entry, preview } = await start({
      'a.arf': arfOf({ 'webp.ctex': webp, 'astc.ctex': ctex(4, 4, 35, flatAstcBlock) }),
    });
    const pixel = () =>
      preview.locator('canvas').evaluate((element) => [...element.getContext('2d').getImageData(1, 1, 1, 1).data]);
    await open('a.arf');
    await entry('webp.ctex').click();
    await eventually(pixel).toEqual([200, 10, 20, 255]);
    await entry('astc.ctex').click();
    await eventually(pixel).toEqual([0, 255, 0, 255]);
  });
});
