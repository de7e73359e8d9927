import { Component, type ReactNode } from 'react';
import { EmptyState } from '../components/EmptyState.tsx';

/** A defect in one page leaves the menu and the other pages working. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError = (error: unknown) => ({ error });

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <EmptyState title="This page failed to render">
        <p role="alert">{String(this.state.error)}</p>
        <p>Reload it: Headroom may have been updated since it was opened.</p>
      </EmptyState>
    );
  }
}
