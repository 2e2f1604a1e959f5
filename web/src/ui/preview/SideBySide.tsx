import type { Preview } from 'grafs';
import { Binary, CircleSlash } from 'lucide-preact';
import type { JSX } from 'preact';
import { lazy } from '../common/lazy.js';
import { Placeholder } from '../common/Placeholder.js';
import { MediaView } from './MediaView.js';
import { textOf } from './TextView.js';

/** How much of each text is compared. */
export const COMPARED_BYTES = 4 * 2 ** 20;

const TextDiff = lazy<{ before: string; after: string }>(async () => (await import('./TextDiff.js')).TextDiff);

interface Props {
  /** Missing where that version has no such entry. */
  before?: Preview;
  after?: Preview;
  titles: [string, string];
}

/** Two versions of an entry. */
export function SideBySide({ before, after, titles }: Props): JSX.Element {
  const sides = [before, after];
  const texts = sides.map((side) => (side ? side.media?.kind === 'text' && textOf(side.media) : ''));
  const isCut = sides.some((side) => side?.media?.kind === 'text' && side.media.bytes.length < side.media.size);
  return (
    <>
      <div class="pair titles">
        {titles.map((title) => (
          <h3 key={title} class="name" title={title}>
            {title}
          </h3>
        ))}
      </div>
      {isCut && <p class="banner">Only the start of these texts is compared.</p>}
      {texts[0] !== false && texts[1] !== false ? (
        <TextDiff before={texts[0]} after={texts[1]} />
      ) : (
        <div class="pair">
          {sides.map((side, index) => (
            <section key={titles[index]} aria-label={titles[index]}>
              {side?.media ? (
                <MediaView media={side.media} name={titles[index]} />
              ) : (
                <Placeholder icon={side ? Binary : CircleSlash} title={side ? 'Binary data' : 'Not in this version'} />
              )}
            </section>
          ))}
        </div>
      )}
    </>
  );
}
