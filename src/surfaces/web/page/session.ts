import { createContext } from 'preact';
import { useContext, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Overview } from '../../../operations/review/overview.ts';
import type { Params } from '../request-body.ts';
import type { Reads } from '../requests.ts';
import type { Route } from './route.ts';
import type { RequestError, Source } from './source.ts';

export interface Session {
  source: Source;
  route: Route;
  /** Goes up when the mail changes. */
  revision: number;
  /** Shows a short notice, such as the result of a send. */
  notify(text: string): void;
}

export const SessionContext = createContext(undefined as unknown as Session);
export const useSession = (): Session => useContext(SessionContext);

export const OverviewContext = createContext(undefined as unknown as Overview);
export const useOverview = (): Overview => useContext(OverviewContext);

export interface ReadState<Value> {
  /** The latest result. While `loading`, it is the previous query's. */
  value?: Value;
  error?: string;
  code?: string;
  /** The request name and parameters that produced `value`. */
  query?: string;
  loading: boolean;
}

interface ReadOptions {
  /** Also poll at this interval, for data that changes without a write to the mailbox. */
  everyMs?: number;
  /** Added to each request. Changing them does not set `loading` or start a request. */
  extraParams?(): Params | undefined;
}

/** Reads from the source, and again whenever the mail changes. Changes during a request cause one more request. */
export function useRead<Name extends keyof Reads>(
  name: Name,
  params: Params = {},
  { everyMs, extraParams }: ReadOptions = {},
): ReadState<Reads[Name]> {
  const { source, revision } = useSession();
  const query = JSON.stringify([name, params]);
  const [answer, setAnswer] = useState<Omit<ReadState<Reads[Name]>, 'loading'>>({});
  const askAgain = useRef<() => void>(undefined);
  useLayoutEffect(() => askAgain.current?.(), [revision]);
  useLayoutEffect(() => {
    let [isWanted, isAsking, isBehind] = [true, false, false];
    const ask = async (): Promise<void> => {
      isBehind = isAsking;
      if (isAsking) return;
      isAsking = true;
      const outcome = await source.read(name, { ...params, ...extraParams?.() }).then(
        (value) => ({ value }),
        ({ message, code }: RequestError) => ({ error: message, code }),
      );
      isAsking = false;
      if (!isWanted) return;
      // Keep the last value on an error, so that the view stays up when the server stops.
      setAnswer((last) => ({ value: last.query === query ? last.value : undefined, ...outcome, query }));
      if (isBehind) ask();
    };
    askAgain.current = () => void ask();
    ask();
    const timer = everyMs ? setInterval(() => document.hidden || ask(), everyMs) : undefined;
    return () => {
      isWanted = false;
      clearInterval(timer);
    };
  }, [query]);
  return { ...answer, loading: answer.query !== query };
}

/** Returns the time, and re-renders the caller every 30 s to keep ages such as "5m ago" current. */
export function useClock(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
