import { useSignInReport } from '../api/queries.ts';

/** Renders the backticks in `text` as code, with `headroom` spelled as this installation runs it. */
export function Message({ text }: { text: string }) {
  const command = useSignInReport()?.command ?? 'headroom';
  return text.split('`').map((part, index) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: parts repeat, and never move
    index % 2 === 0 ? part : <code key={index}>{part.replace(/^headroom(?= )/, () => command)}</code>,
  );
}
