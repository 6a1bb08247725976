import { createContext } from 'preact';
import { useContext, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Params, Reads } from '../requests.ts';
import type { Route } from './route.ts';
import type { Source } from './source.ts';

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

export interface Answer<Value> {
  /** The last that came. While `loading`, it answers the question before this one. */
  value?: Value;
  error?: string;
  loading: boolean;
}

/** Asks again when the mail changes, or with `everyMs` on a timer instead. A burst of changes costs one more request. */
export function useRead<Name extends keyof Reads>(name: Name, params: Params = {}, everyMs = 0): Answer<Reads[Name]> {
  const { source, revision } = useSession();
  const question = JSON.stringify([name, params]);
  const [answer, setAnswer] = useState<{ question?: string; value?: Reads[Name]; error?: string }>({});
  const askAgain = useRef<() => void>(undefined);
  useLayoutEffect(() => {
    if (!everyMs) askAgain.current?.();
  }, [revision]);
  useLayoutEffect(() => {
    let [isWanted, isAsking, isBehind] = [true, false, false];
    const ask = async (): Promise<void> => {
      isBehind = isAsking;
      if (isAsking) return;
      isAsking = true;
      const outcome = await source.read(name, params).then(
        (value) => ({ value, error: undefined }),
        (error: Error) => ({ error: error.message }),
      );
      isAsking = false;
      if (!isWanted) return;
      // What is on show outlasts a server that has stopped, and so does a draft inside it.
      setAnswer((last) => ({ value: last.question === question ? last.value : undefined, ...outcome, question }));
      if (isBehind) ask();
    };
    askAgain.current = ask;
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
