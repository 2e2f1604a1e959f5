import type { Compared, Preview } from 'grafs';
import { Equal, MousePointerClick } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { byteSize, grouped } from '../../format.js';
import { client, type View } from '../../state/client.js';
import { comparison } from '../../state/find.js';
import { inWords } from '../../state/jobs.js';
import { reveal, targetOf } from '../../state/navigate.js';
import { readers, workspace } from '../../state/session.js';
import { Loading, Placeholder } from '../common/Placeholder.js';
import { ResultList } from '../common/ResultList.js';
import { Splitter } from '../common/Splitter.js';
import { Queue, useAnswer } from '../common/use-answer.js';
import { COMPARED_BYTES, SideBySide } from '../preview/SideBySide.js';

const BADGES = { added: ['add', 'Only here'], removed: ['remove', 'Only there'], changed: ['replace', 'Differs'] };
const queue = new Queue(1);

function nameOf({ own, other }: Compared): string {
  const path = (own ?? other)?.path ?? [];
  return path.slice(workspace.value?.isFolder || path.length === 1 ? 0 : 1).join(' › ');
}

export function Compare(): JSX.Element {
  const { name, differences = [], view } = comparison.value ?? {};
  const [chosen, setChosen] = useState<Compared>();
  if (differences.length === 0) return <Placeholder icon={Equal} title={`Nothing differs from ${name ?? 'it'}`} />;
  const current = chosen ? differences.indexOf(chosen) : -1;
  return (
    <div class="split comparing">
      <ResultList
        title="Differences"
        summary={`${grouped(differences.length)} from ${name}`}
        empty=""
        items={differences}
        current={current}
        onChoose={setChosen}
        onOpen={({ own }) => own && reveal(own.path)}
      >
        {(difference) => (
          <>
            <span class="name" title={nameOf(difference)}>
              {nameOf(difference)}
            </span>
            <span class={`badge ${BADGES[difference.kind][0]}`}>{BADGES[difference.kind][1]}</span>
          </>
        )}
      </ResultList>
      <Splitter name="compare" label="Size of the comparison" sizes="next" />
      <section class="preview" aria-label="Comparison">
        {chosen && view && current >= 0 ? (
          <Pair key={current} difference={chosen} view={view} name={name as string} />
        ) : (
          <Placeholder icon={MousePointerClick} title="Select a difference to see both versions" />
        )}
      </section>
    </div>
  );
}

function Pair({
  difference: { own, other },
  view,
  name,
}: {
  difference: Compared;
  view: View;
  name: string;
}): JSX.Element {
  const look = async (side: Compared['own'], at: View): Promise<Preview | undefined> =>
    side && client.call('preview', { ...targetOf(side.path), textBytes: COMPARED_BYTES }, {}, at);
  const stored = { files: workspace.value, edits: { changes: [], readers: readers.value } };
  const { value, problem } = useAnswer(queue, async () => [await look(other, view), await look(own, stored)], []);
  if (problem) return <p class="banner error">{inWords(problem)}</p>;
  if (!value) return <Loading />;
  const titled = (title: string, side: Compared['own']): string => (side ? `${title}, ${byteSize(side.size)}` : title);
  return (
    <SideBySide before={value[0]} after={value[1]} titles={[titled(`There (${name})`, other), titled('Here', own)]} />
  );
}
