import { createContext } from 'preact';
import { useContext, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Overview } from '../../../operations/review/overview.ts';
import type { Params } from '../request-body.ts';
import type { Reads } from '../requests.ts';
import type { Route } from './route.ts';
import type { Refusal, Source } from './source.ts';

export interface Session {
  source: Source;
  route: Route;
  /** Goes up when the mail changes. */
  revision: number;
  /** Says what became of a write. */
  notify(text: string): void;
}

export const SessionContext = createContext(undefined as unknown as Session);
export const useSession = (): Session => useContext(SessionContext);

export const OverviewContext = createContext(undefined as unknown as Overview);
export const useOverview = (): Overview => useContext(OverviewContext);

export interface Answer<Value> {
  /** The last that came. While `loading`, it answers the question before this one. */
  value?: Value;
  error?: string;
  code?: string;
  /** What was asked, to get this. */
  question?: string;
  loading: boolean;
}

interface Asking {
  /** For what changes with time or with a pane, and not only with the mail. */
  everyMs?: number;
  /** Parameters that refine later requests, and do not make it another question. */
  lately?(): Params | undefined;
}

/** Asks again when the mail changes. A burst of changes costs one more request. */
export function useRead<Name extends keyof Reads>(
  name: Name,
  params: Params = {},
  { everyMs, lately }: Asking = {},
): Answer<Reads[Name]> {
  const { source, revision } = useSession();
  const question = JSON.stringify([name, params]);
  const [answer, setAnswer] = useState<Omit<Answer<Reads[Name]>, 'loading'>>({});
  const askAgain = useRef<() => void>(undefined);
  useLayoutEffect(() => askAgain.current?.(), [revision]);
  useLayoutEffect(() => {
    let [isWanted, isAsking, isBehind] = [true, false, false];
    const ask = async (): Promise<void> => {
      isBehind = isAsking;
      if (isAsking) return;
      isAsking = true;
      const outcome = await source.read(name, { ...params, ...lately?.() }).then(
        (value) => ({ value }),
        ({ message, code }: Refusal) => ({ error: message, code }),
      );
      isAsking = false;
      if (!isWanted) return;
      // What is on show outlasts a server that has stopped.
      setAnswer((last) => ({ value: last.question === question ? last.value : undefined, ...outcome, question }));
      if (isBehind) ask();
    };
    askAgain.current = () => void ask();
    ask();
    const timer = everyMs ? setInterval(() => document.hidden || ask(), everyMs) : undefined;
    return () => {
      isWanted = false;
      clearInterval(timer);
    };
  }, [question]);
  return { ...answer, loading: answer.question !== question };
}

/** Draws the caller again now and then, for the ages that it shows. */
export function useClock(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
