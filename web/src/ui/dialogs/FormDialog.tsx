import type { ComponentChildren, JSX } from 'preact';
import { Button } from '../common/Button.js';
import { Dialog } from '../common/Dialog.js';

interface Props {
  title: string;
  /** The label of the button that submits it. */
  action: string;
  disabled?: boolean;
  children: ComponentChildren;
  onClose(): void;
  onSubmit(form: FormData): void;
}

/** A dialog of fields, with Cancel and one action. */
export function FormDialog({ action, disabled, ...props }: Props): JSX.Element {
  return (
    <Dialog
      {...props}
      actions={
        <>
          <Button label="Cancel" onClick={props.onClose} />
          <Button label={action} tone="primary" submit disabled={disabled} />
        </>
      }
    />
  );
}
