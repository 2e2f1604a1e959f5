// biome-ignore-all lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
import { baseName, type EntryTarget, placeKey, type Trace, type TracedEntry, type TracedRead } from 'grafs';
import { Download, FileUp, MousePointerClick, Play } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { byteSize, count, grouped, hex } from '../../format.js';
import { changesAt } from '../../state/changes.js';
import {
  downloadDraft,
  draft,
  draftIdentity,
  draftScript,
  drafts,
  openDraft,
  typeDraft,
  unstored,
} from '../../state/drafts.js';
import { inWords } from '../../state/jobs.js';
import { ENTER_KEY, enter } from '../../state/navigate.js';
import { openScripts } from '../../state/open.js';
import { pick } from '../../state/pick.js';
import { levels } from '../../state/session.js';
import { subject } from '../../state/workbench.js';
import { Button } from '../common/Button.js';
import { GoTo, HexView } from '../common/HexView.js';
import { Placeholder } from '../common/Placeholder.js';
import { ResultList } from '../common/ResultList.js';
import { Splitter } from '../common/Splitter.js';
import { colouring, labelOf, paint, readAt } from './colours.js';
import { Editor, type Remark } from './Editor.js';
import { useTrace } from './use-trace.js';

export function Workbench(): JSX.Element {
  if (subject.value)
    return <Bench key={placeKey([...subject.value.place, subject.value.path])} subject={subject.value} />;
  return (
    <Placeholder icon={MousePointerClick} title="Choose a file to study">
      <p>Select one under Browse, then come back. You write a script here, and see which bytes it reads.</p>
    </Placeholder>
  );
}

function sizeOf({ place, path }: EntryTarget): number {
  const listing = levels.value[place.length]?.listing;
  const unsaved = changesAt(place).find((change) => change.path === path)?.content;
  return unsaved?.size ?? listing?.sizes[listing.paths.split('\n').indexOf(path)] ?? 0;
}

/** How the run ended, and whether that is a fault. */
function outcomeOf({ problems, entries, prints, isCut }: Trace): [words: string, isFailing: boolean] {
  const damaged = entries.filter(({ damage }) => damage).length;
  if (problems.length > 0) return [`Problem on line ${problems[0].line}`, true];
  if (damaged > 0) return [`${count(damaged, 'entry lies', 'entries lie')} outside the file`, true];
  if (isCut) return [`Only the first ${grouped(entries.length)} entries are shown`, false];
  if (entries.length === 0 && prints.length > 0) return ['Stopped with a message, and no entries', true];
  return ['Ran to the end', false];
}

function DraftName(): JSX.Element {
  const now = draft.value;
  const others = drafts.value.filter(({ key }) => key !== now.key);
  if (others.length === 0) return <h2 title={now.name}>{now.name}</h2>;
  return (
    <select
      aria-label="Draft"
      value={now.key}
      onChange={({ currentTarget }) => openDraft(others[currentTarget.selectedIndex - 1] ?? now)}
    >
      {[now, ...others].map(({ key, name, time }) => (
        <option key={key} value={key}>
          {time && key !== now.key ? `${name}, ${new Date(time).toLocaleString()}` : name}
        </option>
      ))}
    </select>
  );
}

/** After each line, the first value that it read, or what is wrong with it. */
function remarksOf({ reads, problems }: Trace, colourOf: (read: TracedRead) => string): Remark[] {
  const lines = new Map<number, { first: TracedRead; times: number }>();
  for (const read of reads) {
    const seen = lines.get(read.line);
    if (seen) seen.times++;
    else lines.set(read.line, { first: read, times: 1 });
  }
  const values = Array.from(lines, ([line, { first, times }]): Remark => {
    const value = first.value.length > 24 ? `${first.value.slice(0, 24)}…` : first.value || '""';
    return { line, class: colourOf(first), text: times > 1 ? `${value} ×${grouped(times)}` : value };
  });
  return [
    ...values,
    ...problems.map(({ line, message }) => ({ line, text: message, class: 'problem', isProblem: true })),
  ];
}

function Bench({ subject }: { subject: EntryTarget }): JSX.Element {
  const { place, path } = subject;
  const { trace, problem, isRunning } = useTrace(subject);
  const size = useMemo(() => sizeOf(subject), [subject]);
  const [line, setLine] = useState(1);
  const [cursor, setCursor] = useState(-1);
  const [chosen, setChosen] = useState<{ read?: TracedRead; entry?: TracedEntry }>({});
  const colourOf = useMemo(() => colouring(trace.reads), [trace]);
  const remarks = useMemo(() => remarksOf(trace, colourOf), [trace, colourOf]);
  const lineReads = useMemo(() => trace.reads.filter((read) => read.line === line), [trace, line]);

  const chooseRead = (read?: TracedRead): void => {
    setChosen({ read });
    if (read && !read.elsewhere) setCursor(read.offset);
  };
  const chooseLine = (next: number): void => {
    if (next !== line) chooseRead(trace.reads.find((read) => read.line === next));
    setLine(next);
  };
  const chooseByte = (offset: number): void => {
    const read = readAt(trace.reads, offset, line);
    const entry = trace.entries.find(({ ranges }) =>
      ranges.some(([start, length]) => offset >= start && offset < start + length),
    );
    setCursor(offset);
    setChosen({ read, entry });
    if (read) setLine(read.line);
  };
  const chooseEntry = (entry: TracedEntry): void => {
    setChosen({ entry });
    if (entry.ranges.length > 0) setCursor(Math.min(entry.ranges[0][0], size - 1));
  };
  const [outcome, isFailing] = outcomeOf(trace);
  const needsKey = trace.problems.some(({ message }) => message.includes('asks the user for a value'));

  return (
    <div class="workbench">
      <div class="split">
        <section class="script" aria-label="Script editor">
          <div class="pane-head">
            <DraftName />
            <span class={`fill ${isFailing && !isRunning ? 'failing' : ''}`} role="status" title={outcome}>
              {isRunning ? 'Running…' : problem ? '' : outcome}
            </span>
            <Button
              label="Load a script"
              icon={FileUp}
              text="icon"
              tone="quiet"
              onClick={() => pick('files', openScripts)}
            />
            <Button
              label="Download the script"
              icon={Download}
              text="icon"
              tone="quiet"
              shortcut="Ctrl+S"
              onClick={downloadDraft}
            />
            <Button
              label="Browse with it"
              icon={Play}
              text="wide"
              tone="primary"
              disabled={trace.entries.length === 0}
              onClick={() => enter([...place, path], draftScript())}
            />
          </div>
          {problem && <p class="banner error">{inWords(problem)}</p>}
          {unstored.value.has(draft.value.key) && (
            <p class="banner">The browser’s storage is full or blocked, so this script is not kept. Download it.</p>
          )}
          {needsKey && (
            <p class="banner">
              The script asks for a key. <Button label={ENTER_KEY.label} onClick={ENTER_KEY.run} />
            </p>
          )}
          <Editor
            identity={draftIdentity.value}
            text={draft.value.text}
            line={line}
            remarks={remarks}
            onText={typeDraft}
            onLine={chooseLine}
          />
          {trace.prints.length > 0 && (
            <pre class="prints" role="log" aria-label="Printed" tabIndex={0}>
              {trace.prints.join('\n')}
            </pre>
          )}
        </section>
        <Splitter name="bytes" label="Size of the file’s bytes" sizes="next" />
        <section class="bytes" aria-label="File">
          <div class="pane-head">
            <h2 title={path}>{baseName(path)}</h2>
            <span class="fill">
              {byteSize(size)}
              {cursor >= 0 && ` · at 0x${hex(cursor)}`}
              {trace.isTruncated && ` · only the first ${count(trace.reads.length, 'read')} are coloured`}
            </span>
            <GoTo size={size} onGo={chooseByte} />
          </div>
          <HexView
            target={subject}
            size={size}
            cursor={cursor}
            onCursor={chooseByte}
            paint={(start, end) => paint(trace, colourOf, line, start, end)}
          />
        </section>
      </div>
      <Splitter name="results" label="Height of the results" sizes="next" />
      <div class="lists">
        <ResultList
          title="Entries"
          summary={grouped(trace.entries.length)}
          empty="Each Log or Clog adds an entry here."
          items={trace.entries}
          current={chosen.entry ? trace.entries.indexOf(chosen.entry) : -1}
          onChoose={chooseEntry}
        >
          {(entry) => (
            <>
              <span class="name" title={entry.name}>
                {entry.name}
              </span>
              {entry.damage && (
                <span class="badge remove" title={entry.damage}>
                  Outside the file
                </span>
              )}
              <span class="number">{byteSize(entry.size)}</span>
              <span class="number mono">0x{hex(entry.offset)}</span>
            </>
          )}
        </ResultList>
        <ResultList
          title="Values"
          summary={`line ${line}, ${count(lineReads.length, 'read')}`}
          empty="Select a line that reads, or a coloured byte."
          items={lineReads}
          current={chosen.read ? lineReads.indexOf(chosen.read) : -1}
          onChoose={chooseRead}
        >
          {(read) => (
            <>
              <span class={`chip ${colourOf(read)}`}>{labelOf(read)}</span>
              <span class="name mono">{read.value}</span>
              <span class="number">{[read.elsewhere, count(read.length, 'byte')].filter(Boolean).join(', ')}</span>
              <span class="number mono">0x{hex(read.offset)}</span>
            </>
          )}
        </ResultList>
      </div>
    </div>
  );
}
