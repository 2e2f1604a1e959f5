import type { Listing } from 'grafs';
import type { JSX } from 'preact';
import { count } from '../../format.js';
import { type Offer, withoutFlags } from '../../state/jobs.js';
import { ENTER_KEY, INCOMPLETE } from '../../state/navigate.js';
import { openFiles } from '../../state/open.js';
import { pick } from '../../state/pick.js';
import { openDialog, place } from '../../state/session.js';
import { Button } from '../common/Button.js';

const NAMED_PARTS = 3;

function bannersOf({ notes, failure, cutOff, missingParts, isKeyWrong, problems }: Listing): [string, Offer?][] {
  const banners: [string, Offer?][] = notes.map((note) => [withoutFlags(note)]);
  const locked = [...problems.values()].filter(({ kind }) => kind === 'locked').length;
  if (failure) {
    const options = { label: 'Reading options', run: () => openDialog('settings') };
    banners.push([`The list is incomplete: ${failure}`, /64|asks the user/.test(failure) ? options : undefined]);
  }
  if (cutOff > 0) banners.push([`${count(cutOff, 'entry runs', 'entries run')} past the end. ${INCOMPLETE}`]);
  if (missingParts.length > 0) {
    const more = missingParts.length > NAMED_PARTS ? ` and ${missingParts.length - NAMED_PARTS} more` : '';
    const text = `This archive has its data in ${missingParts.slice(0, NAMED_PARTS).join(', ')}${more}.`;
    const join = { label: 'Choose the parts', run: () => pick('files', openFiles) };
    banners.push(place.value.length === 1 ? [`${text} Drop what is missing here to join it.`, join] : [text]);
  }
  if (isKeyWrong) banners.push(['The key does not decrypt these entries.', ENTER_KEY]);
  else if (locked > 0) banners.push([`${count(locked, 'entry is', 'entries are')} encrypted.`, ENTER_KEY]);
  return banners;
}

/** What the user should know of the archive as a whole, each with the way on. */
export function Banners({ listing }: { listing: Listing }): JSX.Element {
  return (
    <>
      {bannersOf(listing).map(([text, offer]) => (
        <p key={text} class="banner">
          {text} {offer && <Button label={offer.label} onClick={offer.run} />}
        </p>
      ))}
    </>
  );
}
