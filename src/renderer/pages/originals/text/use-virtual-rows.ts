import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useEffectEvent, useRef } from 'react';

interface VirtualRowOptions {
  count: number;
  estimatedHeight: number;
  getKey?(index: number): number;
  /** The row of `currentMatch`, or -1. */
  currentIndex: number;
  /** The row scrolls into view when this changes, but not when rows above it are added. */
  currentMatch: unknown;
}

/** Selects the rows in view. Each must have `measureRow` as its ref, and its index in `data-index`. */
export function useVirtualRows({ count, estimatedHeight, getKey, currentIndex, currentMatch }: VirtualRowOptions) {
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => estimatedHeight,
    getItemKey: getKey,
    overscan: 15,
  });
  const scrollToCurrentRow = useEffectEvent(() => virtualizer.scrollToIndex(currentIndex, { align: 'center' }));
  useEffect(() => {
    if (currentMatch !== undefined) scrollToCurrentRow();
  }, [currentMatch]);
  // The browser would scroll to the estimated end, which moves as the last rows are measured.
  useEffect(() => {
    const element = scroller.current;
    function handleKeyDown(event: KeyboardEvent): void {
      if (event.key !== 'End') return;
      event.preventDefault();
      virtualizer.scrollToIndex(virtualizer.options.count - 1, { align: 'end' });
    }
    element?.addEventListener('keydown', handleKeyDown);
    return () => element?.removeEventListener('keydown', handleKeyDown);
  }, [virtualizer]);
  const items = virtualizer.getVirtualItems();
  const padding = { paddingTop: items[0]?.start, paddingBottom: virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0) };
  return { scroller, items, padding, measureRow: virtualizer.measureElement };
}
