import type { JSX } from 'preact';
import { byteSize, count } from '../../format.js';
import { type Destination, extract, extractable, outputName } from '../../state/extract.js';
import { canWriteFolders } from '../../state/pick.js';
import { type Row, rows, visible } from '../../state/rows.js';
import { selected } from '../../state/selection.js';
import { Button } from '../common/Button.js';
import { Dialog } from '../common/Dialog.js';
import { type Option, Options } from './Options.js';

function describe(entries: Row[]): string {
  return `${count(entries.length, 'entry', 'entries')}, ${byteSize(entries.reduce((sum, { size }) => sum + size, 0))}`;
}

export function ExtractDialog({ onClose }: { onClose(): void }): JSX.Element {
  const all = extractable(rows.value);
  const scopes = Object.entries({ Selected: extractable(selected.value), Shown: extractable(visible.value) })
    .filter(([, entries]) => entries.length > 0 && entries.length < all.length)
    .concat([['Everything', all]]);
  const destinations: Option[] = [
    { value: 'folder', label: 'Folder', about: `A new folder ${outputName()}, where you choose` },
    { value: 'zip', label: 'ZIP', about: 'One download. Faster for many small files' },
  ];
  const submit = (form: FormData): void => {
    const entries = new Map(scopes).get(form.get('scope') as string) as Row[];
    extract(entries, form.get('form') === 'converted', form.get('destination') as Destination);
  };
  return (
    <Dialog
      title="Extract"
      onClose={onClose}
      onSubmit={submit}
      actions={
        <>
          <Button label="Cancel" onClick={onClose} />
          <Button label="Extract" tone="primary" submit disabled={all.length === 0} />
        </>
      }
    >
      <Options
        name="scope"
        title="What"
        options={scopes.map(([label, entries]) => ({ value: label, label, about: describe(entries) }))}
      />
      <Options
        name="form"
        title="As"
        options={[
          { value: 'raw', label: 'Raw', about: 'The files as the game reads them' },
          { value: 'converted', label: 'Converted', about: 'As PNG, WAV, PO and GLB' },
        ]}
      />
      <Options name="destination" title="To" options={destinations.slice(canWriteFolders() ? 0 : 1)} />
    </Dialog>
  );
}
