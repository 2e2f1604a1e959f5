import { baseName, type Match } from 'grafs';
import { Search as SearchIcon } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count, grouped } from '../../format.js';
import { pending } from '../../state/changes.js';
import { type Query, search, searched, showMatch } from '../../state/find.js';
import { withoutFlags } from '../../state/jobs.js';
import { workspace } from '../../state/session.js';
import { Button } from '../common/Button.js';
import { ResultList } from '../common/ResultList.js';

const LEAD_CHARACTERS = 40;
const MOST_FAILURES = 100;

/** A line with what matched marked, and within sight. An expression is not run here, where it could hang the page. */
function Marked({ line, query }: { line: string; query: Query }): JSX.Element {
  const at = query.regex
    ? -1
    : query.ignoreCase
      ? line.toLowerCase().indexOf(query.text.toLowerCase())
      : line.indexOf(query.text);
  if (at < 0) return <>{line.trim()}</>;
  const end = at + query.text.length;
  return (
    <>
      {at > LEAD_CHARACTERS && '…'}
      {line.slice(Math.max(at - LEAD_CHARACTERS, 0), at).trimStart()}
      <mark>{line.slice(at, end)}</mark>
      {line.slice(end)}
    </>
  );
}

export function Search(): JSX.Element {
  const found = searched.value;
  const input = useRef<HTMLInputElement>(null);
  const [current, setCurrent] = useState<Match>();
  useLayoutEffect(() => input.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    search({ text: form.get('text') as string, ignoreCase: !form.has('case'), regex: form.has('regex') });
  };
  const cut =
    found && found.matches.length < found.total
      ? `, of which the first ${grouped(found.matches.length)} are shown`
      : '';
  const skipped = workspace.value?.files.length === 1 ? 1 : 0;
  return (
    <div class="finder">
      <form class="toolbar" onSubmit={submit}>
        <label class="search">
          <SearchIcon size={15} aria-hidden />
          <input
            ref={input}
            name="text"
            type="search"
            required
            aria-label="Text to find"
            placeholder="Text to find"
            defaultValue={found?.query.text}
            autocomplete="off"
            spellcheck={false}
          />
        </label>
        <Button label="Search" tone="primary" submit />
        <label class="check">
          <input name="case" type="checkbox" defaultChecked={found?.query.ignoreCase === false} /> Match case
        </label>
        <label class="check">
          <input name="regex" type="checkbox" defaultChecked={found?.query.regex} /> Regular expression
        </label>
      </form>
      {found && pending.value.length > 0 && <p class="banner">Unsaved changes are not searched.</p>}
      {found && found.failures.length > 0 && (
        <details class="banner">
          <summary>{count(found.failures.length, 'entry', 'entries')} could not be searched</summary>
          {found.failures.slice(0, MOST_FAILURES).map(({ path, reason }) => (
            <p key={path}>{`${path}: ${withoutFlags(reason)}`}</p>
          ))}
        </details>
      )}
      <ResultList
        title="Matches"
        summary={
          found &&
          `${count(found.total, 'line')} in ${count(found.files, 'file')}${cut}. Enter or a double click shows the file.`
        }
        empty={
          found
            ? 'Nothing holds that text.'
            : 'Searches every open file, the archives inside them, and their string tables.'
        }
        items={found?.matches ?? []}
        current={current && found ? found.matches.indexOf(current) : -1}
        onChoose={setCurrent}
        onOpen={showMatch}
      >
        {({ path, number, text = '' }) => {
          const where = `${path.slice(path.length > 1 ? skipped : 0).join(' › ')}${number ? `:${number}` : ''}`;
          const name = baseName(where.split(' › ').at(-1) as string);
          return (
            <>
              <span class="where" title={where}>
                <span class="name">{where.slice(0, -name.length)}</span>
                <span class="name">{name}</span>
              </span>
              <span class="name mono" title={text}>
                {found && <Marked line={text} query={found.query} />}
              </span>
            </>
          );
        }}
      </ResultList>
    </div>
  );
}
