import { placeKey, type ReadingSettings } from 'grafs';
import type { JSX } from 'preact';
import { NAME_ENCODINGS } from '../../encodings.js';
import { count } from '../../format.js';
import { enter } from '../../state/navigate.js';
import { afterDiscarding, applySettings, changesPaths } from '../../state/open.js';
import { scripts, unloadScripts } from '../../state/scripts.js';
import { place, readers, workspace } from '../../state/session.js';
import { Button } from '../common/Button.js';
import { FormDialog } from './FormDialog.js';

function KeyField(): JSX.Element {
  return (
    <label class="field">
      <strong>Key</strong>
      <input name="key" defaultValue={workspace.value?.settings.key} autocomplete="off" spellcheck={false} />
      <small>Your own key for an encrypted archive, or the value that a script asks for. It is not stored.</small>
    </label>
  );
}

function keyIn(form: FormData): string | undefined {
  return (form.get('key') as string).trim() || undefined;
}

export function KeyDialog({ onClose }: { onClose(): void }): JSX.Element {
  const submit = (form: FormData): void => void applySettings({ ...workspace.value?.settings, key: keyIn(form) });
  return (
    <FormDialog title="Enter a key" action="Apply" onClose={onClose} onSubmit={submit}>
      <KeyField />
    </FormDialog>
  );
}

export function SettingsDialog({ onClose }: { onClose(): void }): JSX.Element {
  const now = workspace.value?.settings ?? {};
  const submit = async (form: FormData): Promise<void> => {
    const list = form.get('names') as File;
    const settings: ReadingSettings = {
      encoding: form.get('encoding') as string,
      key: keyIn(form),
      names: list.size > 0 ? await list.text() : now.names,
      bits: form.has('wide') ? 64 : undefined,
    };
    if (changesPaths(settings)) afterDiscarding(() => applySettings(settings));
    else applySettings(settings);
  };
  const readNatively = (): void => {
    onClose();
    enter(place.value, null);
  };
  return (
    <FormDialog title="Reading options" action="Apply" onClose={onClose} onSubmit={submit}>
      <label class="field">
        <strong>Encoding of names</strong>
        <select name="encoding">
          {NAME_ENCODINGS.map(([name, label]) => (
            <option key={name} value={name} selected={name === now.encoding}>
              {label}
            </option>
          ))}
        </select>
        <small>Change it if names look like %83e%83X. Texts are shown in it too.</small>
      </label>
      <KeyField />
      <label class="field">
        <strong>List of names</strong>
        <input name="names" type="file" />
        <small>One name a line, for archives that store only hashes.{now.names && ' A list is in use.'}</small>
      </label>
      <div class="field">
        <strong>Scripts</strong>
        <label class="check">
          <input name="wide" type="checkbox" defaultChecked={now.bits === 64} /> 64-bit numbers, as in
          quickbms_4gb_files
        </label>
        <div class="buttons">
          {readers.value.has(placeKey(place.value)) && (
            <Button label="Read this archive with no script" onClick={readNatively} />
          )}
          {scripts.value.length > 0 && (
            <Button label={`Unload ${count(scripts.value.length, 'script')}`} onClick={unloadScripts} />
          )}
        </div>
      </div>
    </FormDialog>
  );
}
