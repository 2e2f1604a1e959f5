import { baseName, type NestedPath, placeKey, type ReadingSettings } from 'grafs';
import type { JSX } from 'preact';
import { NAME_ENCODINGS } from '../../encodings.js';
import { count } from '../../format.js';
import { client } from '../../state/client.js';
import { enter, unopened } from '../../state/navigate.js';
import { afterDiscarding, applySettings, changesPaths } from '../../state/open.js';
import { scripts, unloadScripts } from '../../state/scripts.js';
import { place, readers, workspace } from '../../state/session.js';
import { Button } from '../common/Button.js';
import { Queue, useAnswer } from '../common/use-answer.js';
import { FormDialog } from './FormDialog.js';

const queue = new Queue(1);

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

function readerIdAt(archive: NestedPath): string {
  const reader = readers.value.get(placeKey(archive));
  return typeof reader === 'string' ? reader : '';
}

function FormatField({ archive }: { archive: NestedPath }): JSX.Element {
  const { value: formats = [] } = useAnswer(queue, () => client.call('knownFormats', undefined), []);
  return (
    <label class="field">
      <strong>Format of {baseName(archive[archive.length - 1])}</strong>
      <select name="format" disabled={formats.length === 0}>
        <option value="">As its content shows</option>
        {formats.map(({ id, title }) => (
          <option key={id} value={id} selected={id === readerIdAt(archive)}>
            {title}
          </option>
        ))}
      </select>
      <small>Choose one if the file’s signature is wrong or missing.</small>
    </label>
  );
}

export function SettingsDialog({ onClose }: { onClose(): void }): JSX.Element {
  const now = workspace.value?.settings ?? {};
  const archive = unopened.value?.place ?? place.value;
  const submit = async (form: FormData): Promise<void> => {
    const list = form.get('names') as File;
    const settings: ReadingSettings = {
      encoding: form.get('encoding') as string,
      key: keyIn(form),
      names: list.size > 0 ? await list.text() : now.names,
      bits: form.has('wide') ? 64 : undefined,
      ignoreChecksums: form.has('lenient'),
    };
    const format = (form.get('format') as string | null) ?? readerIdAt(archive);
    const apply = async (): Promise<void> => {
      await applySettings(settings);
      if (format !== readerIdAt(archive)) await enter(archive, format || null);
    };
    if (changesPaths(settings)) afterDiscarding(apply);
    else apply();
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
      {archive.length > 0 && <FormatField archive={archive} />}
      <label class="check">
        <input name="lenient" type="checkbox" defaultChecked={now.ignoreChecksums} /> Extract entries whose checksum is
        wrong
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
