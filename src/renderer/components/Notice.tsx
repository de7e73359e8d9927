import type { ReactNode } from 'react';
import type { Tone } from './Badge.tsx';
import { Message } from './Message.tsx';

export const Notice = ({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) => (
  <p className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
    {children}
  </p>
);

export const ErrorNotice = ({ error }: { error?: Error | null }) =>
  error && (
    <Notice tone="bad">
      <Message text={error.message} />
    </Notice>
  );
