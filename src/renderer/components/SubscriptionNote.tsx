import { useStatus } from '../api/queries.ts';

/** A footnote for pages that have no room to label each dollar amount. */
export const SubscriptionNote = () =>
  useStatus().data?.apiEquivalent && (
    <p className="muted">For subscription traffic, dollars are what the same tokens would cost with an API key.</p>
  );
