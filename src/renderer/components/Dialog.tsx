import type { UseMutationResult } from '@tanstack/react-query';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { ErrorNotice } from './Notice.tsx';

interface DialogProps {
  title: string;
  /** Slides in at the side, for details. */
  drawer?: boolean;
  /** Adds a confirmation button that runs `action`. */
  confirm?: { label: string; action: UseMutationResult<unknown, Error, void>; destructive?: boolean; ready?: boolean };
  onClose(): void;
  children: ReactNode;
}

const TEXT_FIELD_SELECTOR = 'textarea, input:not([type="radio"], [type="checkbox"])';

/** Open for as long as it is rendered. The browser traps the focus, and restores it on closing. */
export function Dialog({ title, drawer, confirm, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    dialog.current?.showModal();
    // The browser would focus Cancel, which the first typed space then presses.
    dialog.current?.querySelector<HTMLElement>(TEXT_FIELD_SELECTOR)?.focus();
  }, []);
  const closeDialog = (): void => dialog.current?.close();
  return (
    <dialog ref={dialog} className={drawer ? 'drawer' : ''} closedby="any" aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      <div className="dialog-actions row">
        <button type="button" className="button" onClick={closeDialog}>
          {confirm ? 'Cancel' : 'Close'}
        </button>
        {confirm && (
          <button
            type="button"
            className={`button ${confirm.destructive ? 'destructive' : 'primary'}`}
            disabled={confirm.ready === false || confirm.action.isPending}
            onClick={() => confirm.action.mutate(undefined, { onSuccess: closeDialog })}
          >
            {confirm.label}
          </button>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="dialog-body stack" tabIndex={0}>
        {children}
        <ErrorNotice error={confirm?.action.error} />
      </div>
    </dialog>
  );
}
