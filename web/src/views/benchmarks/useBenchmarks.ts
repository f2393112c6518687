import { useCallback, useEffect, useState } from "react";
import { type Benchmarks, benchmarksApi } from "../../api/benchmarks";
import { messageOf } from "../../api/client";

/** Seldom, since the page's own work would slow down what is being timed. */
const POLL_MS = 1000;

/** Unchanged results keep their objects, so that their plots are not drawn again. */
function merged(old: Benchmarks | null, next: Benchmarks): Benchmarks {
  const isSame = old && JSON.stringify(old.rows) === JSON.stringify(next.rows);
  return isSame ? { ...next, rows: old.rows, sections: old.sections } : next;
}

/** Follows the server's run. `act` sends a request whose reply is the new state. */
export function useBenchmarks() {
  const [state, setState] = useState<Benchmarks | null>(null);
  const [refusal, setRefusal] = useState<string | null>(null);
  const act = useCallback(async (reply: Promise<Benchmarks>) => {
    try {
      const next = await reply;
      setState((old) => merged(old, next));
      setRefusal(null);
    } catch (error) {
      setRefusal(messageOf(error));
    }
  }, []);
  const isRunning = state?.running ?? false;
  useEffect(() => void act(benchmarksApi.read()), [act]);
  useEffect(() => {
    if (!isRunning) return;
    const timer = setInterval(() => act(benchmarksApi.read()), POLL_MS);
    return () => clearInterval(timer);
  }, [act, isRunning]);
  return { state, refusal, act };
}
