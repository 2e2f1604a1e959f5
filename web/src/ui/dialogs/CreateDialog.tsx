import { type DroppedFile, splitExtension } from 'grafs';
import { FileUp, FolderOpen } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { byteSize, count } from '../../format.js';
import { client } from '../../state/client.js';
import { pick, withoutTopFolder } from '../../state/pick.js';
import { createArchive } from '../../state/save.js';
import { Button } from '../common/Button.js';
import { Queue, useAnswer } from '../common/use-answer.js';
import { FormDialog } from './FormDialog.js';

const queue = new Queue(1);

export function CreateDialog({ onClose }: { onClose(): void }): JSX.Element {
  const { value: known = [] } = useAnswer(queue, () => client.call('knownFormats', undefined), []);
  const formats = known.filter(({ variants }) => variants);
  const [files, setFiles] = useState<DroppedFile[]>([]);
  const [id, setId] = useState('zip');
  const [name, setName] = useState('archive.zip');
  const variants = formats.find((format) => format.id === id)?.variants ?? [];
  const choose = (chosen: DroppedFile[]): void => {
    const { files: inside, folder } = withoutTopFolder(chosen);
    setFiles(inside);
    if (folder && name.startsWith('archive.'))
      setName(splitExtension(folder.replace(/_files$/, ''))[0] + splitExtension(name)[1]);
  };
  const changeFormat = (next: string): void => {
    setId(next);
    setName(splitExtension(name)[0] + (formats.find((format) => format.id === next)?.extension ?? ''));
  };
  const submit = (form: FormData): void =>
    createArchive({ files, name: name.trim(), format: id, variant: (form.get('variant') as string) || undefined });
  const size = byteSize(files.reduce((sum, { file }) => sum + file.size, 0));
  return (
    <FormDialog
      title="Create an archive"
      action="Create"
      disabled={files.length === 0}
      onClose={onClose}
      onSubmit={submit}
    >
      <div class="field">
        <strong>Files</strong>
        <div class="buttons">
          <Button label="Choose a folder" icon={FolderOpen} onClick={() => pick('folder', choose)} />
          <Button label="Choose files" icon={FileUp} onClick={() => pick('files', choose)} />
        </div>
        <small>{files.length > 0 ? `${count(files.length, 'file')}, ${size}` : 'They are packed as they are.'}</small>
      </div>
      <label class="field">
        <strong>Format</strong>
        <select value={id} onChange={({ currentTarget }) => changeFormat(currentTarget.value)}>
          {formats.map((format) => (
            <option key={format.id} value={format.id}>
              {format.title}
            </option>
          ))}
        </select>
      </label>
      {variants.length > 1 && (
        <label key={id} class="field">
          <strong>Variant</strong>
          <select name="variant">
            <option value="">As the files were extracted, or else {variants[0]}</option>
            {variants.map((variant) => (
              <option key={variant}>{variant}</option>
            ))}
          </select>
        </label>
      )}
      <label class="field">
        <strong>File name</strong>
        <input value={name} required spellcheck={false} onInput={({ currentTarget }) => setName(currentTarget.value)} />
      </label>
    </FormDialog>
  );
}
