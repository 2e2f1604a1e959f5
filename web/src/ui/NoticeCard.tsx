// biome-ignore-all lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
import { CircleAlert, CircleCheck, TriangleAlert, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { grouped } from '../format.js';
import { type Notice, notice, type Offer } from '../state/jobs.js';
import { Button } from './common/Button.js';

const ICONS = { done: CircleCheck, warning: TriangleAlert, error: CircleAlert };
const MOST_DETAILS = 200;
const GOOD_NEWS_MS = 12_000;

function dismiss(): void {
  notice.value = undefined;
}

export function NoticeCard(): JSX.Element {
  const shown = notice.value;
  useEffect(() => {
    const timer =
      shown?.tone === 'done' && !shown.details?.length && !shown.actions?.length
        ? setTimeout(dismiss, GOOD_NEWS_MS)
        : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return <div role="status">{shown && <Card {...shown} />}</div>;
}

function Card({ tone, title, text, details = [], actions = [] }: Notice): JSX.Element {
  const Icon = ICONS[tone];
  const act = ({ run }: Offer): void => {
    dismiss();
    run();
  };
  return (
    <div class={`notice ${tone}`}>
      <Icon size={18} aria-hidden />
      <div>
        <strong>{title}</strong>
        {text && <p>{text}</p>}
        {details.length > 0 && (
          <ul tabIndex={0} aria-label="Details">
            {details.slice(0, MOST_DETAILS).map((line) => (
              <li key={line}>{line}</li>
            ))}
            {details.length > MOST_DETAILS && <li>and {grouped(details.length - MOST_DETAILS)} more</li>}
          </ul>
        )}
        {actions.length > 0 && (
          <div class="buttons">
            {actions.map((offer) => (
              <Button key={offer.label} label={offer.label} onClick={() => act(offer)} />
            ))}
          </div>
        )}
      </div>
      <Button label="Dismiss" icon={X} text="icon" tone="quiet" shortcut="Esc" onClick={dismiss} />
    </div>
  );
}
