import { useMutation } from '@tanstack/react-query';
import { reconnect } from '../api/events.ts';
import { useSignInReport } from '../api/queries.ts';
import { submitToken } from '../api/session.ts';
import { CopyableCommand } from '../components/Copy.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { Notice } from '../components/Notice.tsx';
import logo from '../icon.svg';

export function SignIn() {
  const command = useSignInReport()?.command;
  // This page unmounts if the token is accepted.
  const attempt = useMutation({
    mutationFn: (text: string) => {
      submitToken(text);
      return reconnect();
    },
  });
  return (
    <main className="sign-in">
      <h1 className="brand">
        <img src={logo} alt="" width={20} height={20} />
        Headroom
      </h1>
      <EmptyState title="Sign in once in this browser">
        {command ? (
          <>
            <p>The dashboard shows what your agents read, so it is private. This command opens it signed in:</p>
            <CopyableCommand text={`${command} dashboard`} />
            <p>Or paste the link that it prints.</p>
          </>
        ) : (
          <p>Paste the token that you were given for this team gateway.</p>
        )}
        <form className="field" action={(fields) => attempt.mutate(String(fields.get('token')))}>
          <input
            name="token"
            type="password"
            autoComplete="off"
            aria-label="Link or token"
            placeholder="Link or token"
            required
          />
          <button type="submit" className="button primary">
            Sign in
          </button>
        </form>
        {attempt.isSuccess && <Notice tone="bad">That link or token is not valid for this service.</Notice>}
      </EmptyState>
    </main>
  );
}
