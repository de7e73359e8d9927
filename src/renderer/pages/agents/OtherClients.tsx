import { CopyableCommand } from '../../components/Copy.tsx';

export const OtherClients = () => (
  <div className="card-body stack">
    <p className="muted">Any client works once its base URL is Headroom’s. Its key stays as it is.</p>
    <CopyableCommand text={`export ANTHROPIC_BASE_URL=${location.origin}`} />
    <CopyableCommand text={`export OPENAI_BASE_URL=${location.origin}/v1`} />
  </div>
);
