import { type ReactNode, useId, useRef, useState } from 'react';

/** A term with a dotted underline. Hovering, focusing or tapping it shows `explanation`. */
export function Term({ explanation, children }: { explanation: string; children: ReactNode }) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <button
        ref={button}
        type="button"
        className="term"
        aria-describedby={isOpen ? id : undefined}
        onClick={() => setIsOpen(true)}
        onFocus={() => setIsOpen(true)}
        onPointerEnter={() => setIsOpen(true)}
        onBlur={() => setIsOpen(false)}
        onPointerLeave={() => setIsOpen(false)}
        onKeyDown={({ key }) => key === 'Escape' && setIsOpen(false)}
      >
        {children}
      </button>
      {isOpen && (
        // A popover is drawn in the top layer, so no card or table cell clips it.
        <span
          ref={(tooltip) => tooltip?.showPopover({ source: button.current ?? undefined })}
          id={id}
          role="tooltip"
          popover="manual"
        >
          {explanation}
        </span>
      )}
    </>
  );
}

/** Labels dollar amounts of subscription traffic. */
export const AtApiPrices = () => (
  <Term explanation="A subscription has no price per token. This is what the same tokens would cost with an API key.">
    at API prices
  </Term>
);
