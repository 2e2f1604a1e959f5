import { baseName, type EntryTarget, type Preview } from 'grafs';
import { File, Lock, MousePointerClick } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { byteSize, count, hex } from '../../format.js';
import { client } from '../../state/client.js';
import { can } from '../../state/edit.js';
import { soughtIn } from '../../state/find.js';
import { inWords, withoutFlags } from '../../state/jobs.js';
import { ENTER_KEY } from '../../state/navigate.js';
import type { Row } from '../../state/rows.js';
import { activeRow, shownPart } from '../../state/selection.js';
import { level, place } from '../../state/session.js';
import { Button, Segments } from '../common/Button.js';
import { ChangeBadge } from '../common/ChangeBadge.js';
import { GoTo, HexView } from '../common/HexView.js';
import { lazy } from '../common/lazy.js';
import { Loading, Placeholder } from '../common/Placeholder.js';
import { contentKey, Queue, useAnswer } from '../common/use-answer.js';
import { Actions } from './Actions.js';
import { MediaView } from './MediaView.js';
import { COMPARED_BYTES, SideBySide } from './SideBySide.js';
import { TextView } from './TextView.js';

const StringGrid = lazy<{ target: EntryTarget; version: string }>(
  async () => (await import('./StringGrid.js')).StringGrid,
);
const TITLES = { picture: 'Picture', model: 'Model', sound: 'Sound', text: 'Text' };
const UNPLAYED = ['.mid', '.xwma'];
const queue = new Queue(1);

type Mode = 'media' | 'both' | 'hex';

export function PreviewPane(): JSX.Element {
  const row = activeRow.value;
  const [mode, setMode] = useState<Mode>('media');
  return (
    <section class="preview" aria-label="Preview" data-entry={row?.path}>
      {row ? (
        <EntryPreview key={level.value?.ground + row.path} row={row} wanted={mode} onMode={setMode} />
      ) : (
        <Placeholder icon={MousePointerClick} title="Select an entry to preview it">
          {can('replace') && <p>Drop a file on an entry to replace it. A PNG, WAV, PO or GLB is converted back.</p>}
        </Placeholder>
      )}
    </section>
  );
}

function EntryPreview({ row, wanted, onMode }: { row: Row; wanted: Mode; onMode(mode: Mode): void }): JSX.Element {
  const [part, setPart] = useState<string>();
  const version = contentKey(row);
  // The grid follows its own edits. A new preview would convert the whole table again for each string.
  const settled = useRef({ version, isTable: false });
  if (!settled.current.isTable) settled.current.version = version;
  const { value: preview, problem } = useAnswer(
    queue,
    () => client.call('preview', { place: place.value, path: row.path, part }),
    [settled.current.version, part, level.value?.listing],
  );
  const media = preview?.media;
  const isReplaced = row.change?.kind === 'replace';
  const mode = !media ? 'hex' : wanted === 'both' && !isReplaced ? 'media' : wanted;
  const isTable = preview?.convertsTo === '.po';
  settled.current.isTable = isTable;
  const parts = isTable ? undefined : preview?.parts;
  const target = { place: place.value, path: row.path, part: parts?.shown };
  useLayoutEffect(() => {
    shownPart.value = parts?.shown;
  }, [parts?.shown]);
  const facts = [
    media?.title ?? preview?.format,
    byteSize(row.size),
    ...(row.change?.content ? [] : detailsOf(preview)),
  ]
    .filter(Boolean)
    .join(' · ');
  return (
    <>
      <div class="preview-head">
        <div class="fill">
          <h2 title={row.shownPath}>
            <span>{baseName(row.shownPath)}</span> <ChangeBadge {...row} />
          </h2>
          <p title={`${facts} (${count(row.size, 'byte')})`}>{facts}</p>
        </div>
        {media && (
          <Segments
            label="Show as"
            value={mode}
            onChange={onMode}
            choices={[
              { value: 'media', label: isTable ? 'Strings' : TITLES[media.kind] },
              ...(isReplaced ? [{ value: 'both' as const, label: 'Before and after' }] : []),
              { value: 'hex', label: 'Hex' },
            ]}
          />
        )}
      </div>
      <Actions row={row} preview={preview} />
      {parts && mode !== 'hex' && (
        <select
          class="parts"
          aria-label="Part"
          value={part ?? parts.shown}
          onChange={({ currentTarget }) => setPart(currentTarget.value)}
        >
          {parts.names.map((name, index) => (
            <option key={name} value={name}>{`${index + 1} of ${parts.names.length}${name && `: ${name}`}`}</option>
          ))}
        </select>
      )}
      {preview && !media && UNPLAYED.includes(preview.convertsTo ?? '') && (
        <p class="banner">A browser cannot play this kind of sound. Convert it, and open it in a player.</p>
      )}
      {problem && row.problem?.kind === 'locked' && (
        <Placeholder icon={Lock} title={`Locked: ${withoutFlags(row.problem.reason)}`}>
          <Button label={ENTER_KEY.label} onClick={ENTER_KEY.run} />
        </Placeholder>
      )}
      {problem && row.problem?.kind !== 'locked' && <p class="banner error">{inWords(problem, row.path)}</p>}
      {preview && preview.warnings.length > 0 && <Warnings warnings={preview.warnings.map(withoutFlags)} />}
      {!preview && !problem && <Loading />}
      {media &&
        mode === 'media' &&
        (isTable ? (
          <StringGrid target={target} version={version} />
        ) : media.kind === 'text' ? (
          <TextView
            key={target.part}
            media={media}
            line={parts ? undefined : soughtIn(target)?.line}
            target={can('replace') && row.change?.kind !== 'remove' ? target : undefined}
          />
        ) : (
          <MediaView key={version + target.part} media={media} name={row.path} />
        ))}
      {mode === 'both' && <BeforeAndAfter key={version + target.part} target={target} />}
      {preview && mode === 'hex' && <Bytes key={version} target={target} size={row.size} />}
    </>
  );
}

function BeforeAndAfter({ target }: { target: EntryTarget }): JSX.Element {
  const look = (isStored: boolean): Promise<Preview> =>
    client.call('preview', { ...target, isStored, textBytes: COMPARED_BYTES });
  const { value, problem } = useAnswer(queue, () => Promise.all([look(true), look(false)]), []);
  if (problem) return <p class="banner error">{inWords(problem, target.path)}</p>;
  return value ? <SideBySide before={value[0]} after={value[1]} titles={['Before', 'After']} /> : <Loading />;
}

function detailsOf(preview?: Preview): string[] {
  return Object.entries(preview?.details ?? {}).map(([name, value]) => {
    const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
    return `${words} ${typeof value === 'number' && value > 255 ? `0x${hex(value)}` : value}`;
  });
}

function Warnings({ warnings }: { warnings: string[] }): JSX.Element {
  if (warnings.length === 1) return <p class="banner warning">{warnings[0]}</p>;
  return (
    <details class="banner warning">
      <summary>{count(warnings.length, 'thing')} could not be shown</summary>
      {warnings.map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
    </details>
  );
}

function Bytes({ target, size }: { target: EntryTarget; size: number }): JSX.Element {
  const [cursor, setCursor] = useState(-1);
  if (size === 0) return <Placeholder icon={File} title="This entry is empty" />;
  return (
    <>
      <HexView target={target} size={size} cursor={cursor} onCursor={setCursor} />
      <div class="view-bar">
        <span class="fill">{cursor < 0 ? count(size, 'byte') : `Offset 0x${hex(cursor)} (${cursor})`}</span>
        <GoTo size={size} onGo={setCursor} />
      </div>
    </>
  );
}
