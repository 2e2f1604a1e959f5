// biome-ignore-all lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
import { signal } from '@preact/signals';
import type { EntryTarget, ShownMedia } from 'grafs';
import { Check, Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { TEXT_ENCODINGS } from '../../encodings.js';
import { byteSize } from '../../format.js';
import { client } from '../../state/client.js';
import { failedTo, runJob } from '../../state/jobs.js';
import { typed, workspace } from '../../state/session.js';
import { applyTyped, setTyped, typedKey } from '../../state/typing.js';
import { Button } from '../common/Button.js';

type Text = Extract<ShownMedia, { kind: 'text' }>;

/** A game's texts share one encoding, so the last choice is the next one's default, while the same files are open. */
const lastChoice = signal<{ encoding: string; of: unknown } | undefined>();

function encodingOf(media: Text): string {
  const { settings } = workspace.value ?? {};
  const chosen = lastChoice.value?.of === settings ? lastChoice.value?.encoding : undefined;
  const given = TEXT_ENCODINGS.find(([name]) => name === settings?.encoding)?.[0];
  return media.encoding ?? chosen ?? given ?? 'utf-8';
}

export function textOf(media: Text, encoding: string = encodingOf(media)): string {
  const text = new TextDecoder(encoding).decode(media.bytes);
  let end = text.length;
  while (text[end - 1] === '\0') end--;
  return text.slice(0, end);
}

/** A text with one of its lines marked, and brought into view. */
function WithLine({ text, line }: { text: string; line: number }): JSX.Element {
  const mark = useRef<HTMLElement>(null);
  useLayoutEffect(() => mark.current?.scrollIntoView({ block: 'center' }), []);
  const lines = text.split(/(?<=\n)/);
  return (
    <>
      {lines.slice(0, line - 1).join('')}
      <mark ref={mark}>{lines[line - 1]}</mark>
      {lines.slice(line).join('')}
    </>
  );
}

/** With a `target`, the text can be edited. What is typed becomes a change when the field is left. */
export function TextView({ media, target, line }: { media: Text; target?: EntryTarget; line?: number }): JSX.Element {
  const [encoding, setEncoding] = useState(() => encodingOf(media));
  const text = useMemo(() => textOf(media, encoding), [media, encoding]);
  const unapplied = target && typed.value.get(typedKey(target));
  const [loaded, setLoaded] = useState(unapplied);
  const field = useRef<HTMLTextAreaElement>(null);
  const scrolled = useRef(0);
  const isEditing = target !== undefined && loaded !== undefined;
  const read = (): Promise<string> => client.call('readText', { ...(target as EntryTarget), encoding });
  useLayoutEffect(() => {
    if (unapplied !== undefined || !field.current) return;
    const caret = line ? (loaded as string).split(/(?<=\n)/, line - 1).join('').length : 0;
    field.current.setSelectionRange(caret, caret);
    field.current.focus();
    field.current.scrollTop = scrolled.current;
  }, [isEditing]);
  // An undo changes the text from outside.
  useEffect(() => {
    if (isEditing) read().then(setLoaded, () => setLoaded(undefined));
  }, [media]);

  const finish = async (): Promise<void> => {
    if (target && (await applyTyped(target, encoding))) setLoaded(undefined);
  };
  const discard = (): void => {
    if (target) setTyped(target, undefined);
    setLoaded(undefined);
  };
  const changeEncoding = (next: string): void => {
    if (!next.startsWith('utf-16')) lastChoice.value = { encoding: next, of: workspace.value?.settings };
    setEncoding(next);
  };
  return (
    <>
      {isEditing ? (
        <textarea
          ref={field}
          class="text"
          aria-label="Text"
          spellcheck={false}
          value={unapplied ?? loaded}
          onInput={({ currentTarget }) => {
            setLoaded(currentTarget.value);
            setTyped(target, currentTarget.value);
          }}
          onBlur={({ relatedTarget }) =>
            (relatedTarget as Element | null)?.closest('.editing') || applyTyped(target, encoding)
          }
        />
      ) : (
        <pre
          class="text"
          tabIndex={0}
          role="document"
          aria-label="Text"
          onScroll={({ currentTarget }) => {
            scrolled.current = currentTarget.scrollTop;
          }}
        >
          {line ? <WithLine text={text} line={line} /> : text}
        </pre>
      )}
      <div class="view-bar">
        <span class="fill">
          {!isEditing && media.bytes.length < media.size && `The first ${byteSize(media.bytes.length)}`}
        </span>
        <select
          aria-label="Encoding"
          value={encoding}
          disabled={isEditing}
          onChange={({ currentTarget }) => changeEncoding(currentTarget.value)}
        >
          {TEXT_ENCODINGS.map(([name, label]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </select>
        {target && !isEditing && (
          <Button
            label="Edit"
            icon={Pencil}
            onClick={async () => setLoaded(await runJob('Reading the text', read, failedTo('edit the text')))}
          />
        )}
        {isEditing && (
          <div class="editing buttons">
            <Button label="Done" icon={Check} tone="primary" onClick={finish} />
            {unapplied !== undefined && <Button label="Discard" onClick={discard} />}
          </div>
        )}
      </div>
    </>
  );
}
