import { baseName, splitExtension } from 'grafs';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { rename } from '../../state/edit.js';
import { folder } from '../../state/rows.js';
import { activeRow, selected } from '../../state/selection.js';
import { FormDialog } from './FormDialog.js';

export function RenameDialog({ onClose }: { onClose(): void }): JSX.Element {
  const from = (selected.value.length === 1 ? selected.value[0] : activeRow.value)?.shownPath ?? folder.value;
  const shown = from.replace(/\/$/, '');
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(
    () => input.current?.setSelectionRange(shown.length - baseName(shown).length, splitExtension(shown)[0].length),
    [],
  );
  return (
    <FormDialog
      title={`Rename ${from === shown ? '' : 'the folder '}${baseName(shown)}`}
      action="Rename"
      disabled={!from}
      onClose={onClose}
      onSubmit={(form) => rename(from, form.get('path') as string)}
    >
      <label class="field">
        <strong>New path</strong>
        <input ref={input} name="path" defaultValue={shown} required autocomplete="off" spellcheck={false} />
        <small>The game finds files by name, so change what refers to it too.</small>
      </label>
    </FormDialog>
  );
}
