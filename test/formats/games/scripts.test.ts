import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const SHIPPED = ['darkforces-gob', 'infinity-sav'];

test('the catalogue has the current text of each script that is a format', async () => {
  const texts = SHIPPED.map(
    (id) =>
      `  '${id}': \`${readFileSync(new URL(`../../../scripts/${id}.bms`, import.meta.url), 'utf8')
        .replaceAll('\r', '')
        .replace(/[\\`$]/g, '\\$&')}\`,\n`,
  );
  const heading =
    '// Made from scripts/*.bms, since browsers cannot read those. `npx vitest run games/scripts --update` makes it again.';
  await expect(
    `${heading}\nexport const SCRIPT_TEXTS: Readonly<Record<string, string>> = {\n${texts.join('')}};\n`,
  ).toMatchFileSnapshot('../../../src/catalogue/scripts/texts.ts');
});
