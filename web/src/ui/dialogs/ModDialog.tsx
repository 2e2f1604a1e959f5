import type { JSX } from 'preact';
import { makeMod } from '../../state/save.js';
import { FormDialog } from './FormDialog.js';
import { Options } from './Options.js';

export function ModDialog({ onClose }: { onClose(): void }): JSX.Element {
  const submit = (form: FormData): void =>
    makeMod(
      (form.get('name') as string).trim(),
      (form.get('description') as string).trim(),
      form.get('form') === 'page',
    );
  return (
    <FormDialog title="Make a mod" action="Make it" onClose={onClose} onSubmit={submit}>
      <label class="field">
        <strong>Name</strong>
        <input name="name" required autocomplete="off" />
      </label>
      <label class="field">
        <strong>Description</strong>
        <input name="description" autocomplete="off" />
      </label>
      <Options
        name="form"
        title="As"
        options={[
          { value: 'file', label: 'Mod file', about: 'A .grafsmod, which grafs installs' },
          { value: 'page', label: 'Installer page', about: 'One HTML file. Players need nothing else' },
        ]}
      />
    </FormDialog>
  );
}
