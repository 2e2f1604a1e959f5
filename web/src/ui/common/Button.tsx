import type { LucideIcon } from 'lucide-preact';
import type { JSX } from 'preact';

interface Props {
  label: string;
  icon?: LucideIcon;
  /** `icon` shows no text, `roomy` shows it only where there is room, and `wide` on all but phones. */
  text?: 'always' | 'wide' | 'roomy' | 'icon';
  tone?: 'primary' | 'quiet' | 'danger';
  shortcut?: string;
  disabled?: boolean;
  pressed?: boolean;
  submit?: boolean;
  /** It has the focus when its dialog opens. */
  autofocus?: boolean;
  onClick?(): void;
}

export function Button({ label, icon: Icon, text = 'always', tone, shortcut, ...props }: Props): JSX.Element {
  return (
    <button
      type={props.submit ? 'submit' : 'button'}
      class={`button text-${text} ${tone ?? ''}`}
      aria-label={text === 'always' ? undefined : label}
      aria-pressed={props.pressed}
      title={shortcut ? `${label} (${shortcut})` : text === 'always' ? undefined : label}
      disabled={props.disabled}
      data-autofocus={props.autofocus}
      onClick={() => props.onClick?.()}
    >
      {Icon && <Icon size={16} aria-hidden />}
      {text !== 'icon' && <span>{label}</span>}
    </button>
  );
}

interface Choice<Value> {
  value: Value;
  label: string;
  icon?: LucideIcon;
}

interface SegmentsProps<Value> {
  label: string;
  choices: Choice<Value>[];
  value: Value;
  text?: Props['text'];
  onChange(value: Value): void;
}

/** Buttons of which one is on. */
export function Segments<const Value>({ label, choices, value, text, onChange }: SegmentsProps<Value>): JSX.Element {
  return (
    <fieldset class="segments" aria-label={label}>
      {choices.map((choice) => (
        <Button
          key={choice.label}
          label={choice.label}
          icon={choice.icon}
          text={text}
          pressed={choice.value === value}
          onClick={() => onChange(choice.value)}
        />
      ))}
    </fieldset>
  );
}
