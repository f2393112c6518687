import { useEffect, useRef } from "react";
import type { Shelf } from "../../files/shelf";
import { type BenchTab, tabFor, useBench } from "../../store/bench";
import type { CodeEditorHandle } from "../../widgets/code/CodeEditor";

/**
 * Imports the files that are dropped for this tab, and gives its editor the keyboard when the tab
 * is summoned. Returns the `ref` for that editor.
 */
export function useBenchTab(tab: BenchTab, shelf: Shelf) {
  const editor = useRef<CodeEditorHandle>(null);
  const arrivals = useBench((bench) => bench.arrivals);
  const summons = useBench((bench) => bench.summons);
  const hasEditor = shelf.use(({ open }) => open !== null);

  useEffect(() => {
    const waiting = useBench.getState().arrivals;
    const own = arrivals.filter((file) => tabFor(file) === tab && waiting.includes(file));
    if (own.length === 0) return;
    useBench.setState({ arrivals: waiting.filter((file) => !own.includes(file)) });
    void shelf.import(own);
  }, [arrivals, tab, shelf]);

  useEffect(() => {
    if (summons > 0 && hasEditor && useBench.getState().tab === tab) editor.current?.focus();
  }, [summons, hasEditor, tab]);
  return editor;
}
