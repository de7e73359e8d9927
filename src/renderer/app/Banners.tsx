import { useConnection } from '../api/connection.ts';
import { useAbout, useStatus } from '../api/queries.ts';
import { Message } from '../components/Message.tsx';
import { Notice } from '../components/Notice.tsx';
import { buildRouteUrl } from '../components/navigation.ts';

/** Notices for every page, most urgent first. */
export function Banners() {
  const connection = useConnection();
  const status = useStatus().data;
  const isDemo = useAbout().data?.demo;
  return (
    <div className="banners">
      {connection === 'unresponsive' && (
        <Notice tone="bad">
          <strong>The service is not responding.</strong>{' '}
          <Message text="Agents’ requests wait for it. Run `headroom doctor`." />
        </Notice>
      )}
      {connection === 'down' && (
        <Notice tone="bad">
          <strong>The service is not running.</strong>{' '}
          <Message text="These figures are the last that it gave. Start the app, or run `headroom proxy`: this page reconnects by itself." />
        </Notice>
      )}
      {connection === 'live' &&
        status?.problems.map((problem) => (
          <Notice key={problem} tone="warn">
            <Message text={`${problem.replace(/\.?$/, '.')} Run \`headroom doctor\` for more.`} />
          </Notice>
        ))}
      {status?.paused && (
        <Notice>
          <strong>Paused.</strong> New results go out unchanged. Earlier ones stay compressed, so that caches hold.
        </Notice>
      )}
      {status?.level === 'observe' && (
        <Notice>
          <strong>Observing.</strong> Nothing new is compressed. <a href={buildRouteUrl('settings')}>Choose a level</a>{' '}
          to start saving.
        </Notice>
      )}
      {isDemo && (
        <Notice>
          <strong>Demo.</strong> Synthetic traffic through the real proxy to a mock provider. These are not your
          savings.
        </Notice>
      )}
    </div>
  );
}
