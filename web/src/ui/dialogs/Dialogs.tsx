import type { ComponentType, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { byteSize } from '../../format.js';
import { job } from '../../state/jobs.js';
import { type DialogName, dialog, openDialog, type Question, question } from '../../state/session.js';
import { Button } from '../common/Button.js';
import { Dialog } from '../common/Dialog.js';
import { lazy } from '../common/lazy.js';
import { ExtractDialog } from './ExtractDialog.js';
import { RenameDialog } from './RenameDialog.js';
import { ReviewDialog } from './ReviewDialog.js';
import { KeyDialog, SettingsDialog } from './SettingsDialog.js';

interface Props {
  onClose(): void;
}

const DIALOGS: Record<DialogName, ComponentType<Props>> = {
  create: lazy<Props>(async () => (await import('./CreateDialog.js')).CreateDialog, true),
  extract: ExtractDialog,
  game: lazy<Props>(async () => (await import('./GameDialog.js')).GameDialog, true),
  key: KeyDialog,
  mod: lazy<Props>(async () => (await import('./ModDialog.js')).ModDialog, true),
  rename: RenameDialog,
  review: ReviewDialog,
  settings: SettingsDialog,
};
/** Work that ends sooner shows no progress. */
const QUIET_MS = 250;

export function Dialogs(): JSX.Element {
  const Named = dialog.value && DIALOGS[dialog.value];
  return (
    <>
      {Named && <Named onClose={() => openDialog(undefined)} />}
      {question.value && <QuestionDialog {...question.value} />}
      {job.value && !job.value.isQuiet && <JobDialog key={job.value.title} />}
    </>
  );
}

function QuestionDialog({ title, text, yes, no, run }: Question): JSX.Element {
  const close = (): void => {
    question.value = undefined;
  };
  return (
    <Dialog
      title={title}
      onClose={close}
      onSubmit={() => run()}
      actions={
        <>
          <Button label={no} onClick={close} />
          <Button label={yes} tone="danger" submit />
        </>
      }
    >
      <p>{text}</p>
    </Dialog>
  );
}

function JobDialog(): JSX.Element | null {
  const [isDue, setDue] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setDue, QUIET_MS, true);
    return () => clearTimeout(timer);
  }, []);
  if (!job.value || !isDue) return null;
  const { title, progress, cancel } = job.value;
  const total = progress?.total ?? 0;
  return (
    <Dialog title={title} onClose={cancel} actions={<Button label="Cancel" onClick={cancel} />}>
      {progress && total > 0 ? (
        <progress aria-label="Progress" value={progress.done} max={total} />
      ) : (
        <progress aria-label="Progress" />
      )}
      <p class="phase">
        {progress?.phase ?? 'working'}
        {progress && total > 0 && `, ${Math.floor((progress.done / total) * 100)}%`}
        {progress?.phase === 'extracting' && ` of ${byteSize(total)}`}
      </p>
    </Dialog>
  );
}
