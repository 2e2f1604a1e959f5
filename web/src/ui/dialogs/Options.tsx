import type { JSX } from 'preact';

export interface Option {
  value: string;
  label: string;
  about: string;
}

/** Radio buttons, of which the first is on. */
export function Options({ name, title, options }: { name: string; title: string; options: Option[] }): JSX.Element {
  return (
    <fieldset class="options">
      <legend>{title}</legend>
      {options.map(({ value, label, about }, index) => (
        <label key={value}>
          <input type="radio" name={name} value={value} defaultChecked={index === 0} />
          <span>
            <strong>{label}</strong> <small>{about}</small>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
