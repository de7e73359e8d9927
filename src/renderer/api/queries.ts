import {
  keepPreviousData,
  QueryClient,
  skipToken,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useEffect, useEffectEvent } from 'react';
import type {
  ApiInput,
  ApiInputArguments,
  ApiOutput,
  ApiRoute,
  SignInReport,
  StatusReport,
} from '../../main/api/index.ts';
import { callRoute, fetchRoute } from './client.ts';
import { getConnectionState, useConnection } from './connection.ts';

type GetRoute = Extract<ApiRoute, `GET ${string}`>;
type PagedRoute = 'GET /control/requests' | 'GET /control/originals' | 'GET /control/memory/:project';

/** Quota windows reset and days end without any event. */
const REFETCH_INTERVAL_MS = 60_000;
/** The cause of an error can be fixed without any event, as by editing a file. */
const RETRY_INTERVAL_MS = 3000;

// Loopback works without a network, and reconnecting refetches everything.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      retry: false,
      refetchOnWindowFocus: false,
      networkMode: 'always',
      refetchInterval: ({ state }) => (state.error ? RETRY_INTERVAL_MS : REFETCH_INTERVAL_MS),
    },
    mutations: { networkMode: 'always' },
  },
});

export const createQueryOptions = <Route extends GetRoute>(route: Route, input?: ApiInput<Route>) => ({
  queryKey: [route, input],
  queryFn: async ({ signal }: { signal: AbortSignal }): Promise<ApiOutput<Route>> =>
    (await fetchRoute(route, input, signal)).json(),
});

/** The response of `route`, refetched after each event. The previous data stays on screen while a new `input` loads. */
export const useReport = <Route extends GetRoute>(route: Route, ...[input]: ApiInputArguments<Route>) =>
  useQuery({ ...createQueryOptions(route, input), placeholderData: keepPreviousData });

/** The response of `route`, fetched once and evicted on unmount. With `false` as `input`, nothing is fetched. */
export const useSnapshot = <Route extends GetRoute>(route: Route, input: ApiInput<Route> | false) =>
  useQuery({
    ...createQueryOptions(route, input || undefined),
    enabled: input !== false,
    staleTime: 'static',
    refetchInterval: false,
    gcTime: 0,
  });

/** A paginated list, newest first. */
export const usePages = <Route extends PagedRoute>(route: Route, input: ApiInput<Route>) =>
  useInfiniteQuery({
    queryKey: [route, input],
    queryFn: async ({ pageParam: before, signal }): Promise<ApiOutput<Route>> =>
      (await fetchRoute<PagedRoute>(route, { ...input, before: before || undefined }, signal)).json(),
    initialPageParam: 0,
    getNextPageParam: ({ next }: ApiOutput<PagedRoute>) => next,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

/** A mutation that stays pending until the refetched queries show its effect. Its error clears when the service recovers. */
export function useAction<Input = void, Output = unknown>(performAction: (input: Input) => Promise<Output>) {
  const action = useMutation({
    mutationFn(input: Input) {
      // The request would wait, and take effect at some later time.
      if (getConnectionState() === 'unresponsive') throw new Error('The service is not responding.');
      return performAction(input);
    },
    onSuccess: () => queryClient.invalidateQueries(),
  });
  const isConnected = useConnection() === 'live';
  const hasProblem = Boolean(
    useQuery({ ...createQueryOptions('GET /control/status'), enabled: false }).data?.problems.length,
  );
  const resetError = useEffectEvent(() => action.isError && action.reset());
  useEffect(() => {
    if (isConnected && !hasProblem) resetError();
  }, [isConnected, hasProblem]);
  return action;
}

export const useStatus = () => useReport('GET /control/status');
/** Fetched whenever a session opens. */
export const useSignInReport = () =>
  useQuery<SignInReport>({ ...createQueryOptions('GET /dashboard/sign-in'), queryFn: skipToken, gcTime: Infinity })
    .data;
export const useAbout = () => useReport('GET /control/about');
export const useSettings = () => useReport('GET /control/settings');

/** Sets the dotted `key` to a `value`, or to a `text` as the user typed it. Neither restores its default. */
export const useSettingChange = (key: string) =>
  useAction((change: { value?: unknown; text?: string }) => callRoute('PATCH /control/settings', { key, ...change }));

const FIRST_RUN_REQUEST_LIMIT = 20;

/** A long history also counts, so that an outage does not bring the first run back. */
const isFirstRunDone = (report?: ApiOutput<'GET /control/requests'>): boolean =>
  report?.requests.length === FIRST_RUN_REQUEST_LIMIT ||
  Boolean(report?.requests.some(({ status, usage }) => status < 400 && usage !== null));

/** Whether no model request has succeeded yet. `undefined` while that loads. */
export function useIsFirstRun(): boolean | undefined {
  const { data, isPending } = useQuery({
    ...createQueryOptions('GET /control/requests', { limit: FIRST_RUN_REQUEST_LIMIT }),
    staleTime: ({ state }) => (isFirstRunDone(state.data) ? 'static' : 0),
  });
  return isPending ? undefined : data !== undefined && !isFirstRunDone(data);
}

export const hasNoTraffic = (status?: StatusReport): boolean =>
  status !== undefined && Object.keys(status.lastRequestAt).length === 0;
