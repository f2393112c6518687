// Benchmarks over cores and designs, with their results as they come in.

import { Download } from "lucide-react";
import { memo } from "react";
import { type Benchmarks, benchmarksApi, type Section } from "../../api/benchmarks";
import { BENCHMARKS } from "../../api/options";
import { download } from "../../files/text";
import "../../styles/script.css";
import "../../styles/benchmarks.css";
import { IconButton } from "../../widgets/controls";
import { PlotFigure, TableFigure } from "../script/Figures";
import { useBenchmarks } from "./useBenchmarks";
import { WishesForm } from "./WishesForm";

const Results = memo(function Results({ section }: { section: Section }) {
  const { benchmark, table, plots } = section;
  return (
    <section aria-label={benchmark}>
      <h2>{benchmark}</h2>
      <p className="muted">{BENCHMARKS[benchmark]}</p>
      {plots.map((plot) => (
        <PlotFigure key={plot.title} plot={plot} script={benchmark} />
      ))}
      <TableFigure table={table} script={benchmark} isWhole />
    </section>
  );
});

function Invitation() {
  return (
    <div className="invitation">
      <h2>How fast is it?</h2>
      <p className="muted">
        Each benchmark boots an optimised kernel without probes, warms it up, and times its calls.
        Your own machine stays as it is.
      </p>
      <dl>
        {Object.entries(BENCHMARKS).map(([name, sentence]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd className="muted">{sentence}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Progress({ state }: { state: Benchmarks }) {
  const { running, done, total, rows, error, setting } = state;
  const save = () => download("benchmarks.json", JSON.stringify(rows), "application/json");
  const ending = error ? "Failed" : done < total ? "Stopped" : "Finished";
  return (
    <div className="toolbar">
      <strong role="status">{running ? "Measuring" : ending}</strong>
      {running && <progress aria-label="Passes" value={done} max={total} />}
      <span className="muted about">{running ? state.case : setting}</span>
      {rows.length > 0 && (
        <IconButton
          icon={Download}
          text="JSON"
          label="Download every row as JSON, with its raw samples"
          onClick={save}
        />
      )}
    </div>
  );
}

export default function BenchmarksPage() {
  const { state, refusal, act } = useBenchmarks();
  const trouble = refusal ?? state?.error;
  if (!state) return <p className="empty">{refusal ?? "Loading…"}</p>;
  return (
    <div className="benchmarks">
      <WishesForm
        state={state}
        onRun={(wishes) => act(benchmarksApi.start(wishes))}
        onStop={() => act(benchmarksApi.stop())}
      />
      <div className="outcome-of-benchmarks">
        {state.total > 0 && <Progress state={state} />}
        {trouble && (
          <p className="caution failed" role="alert">
            {trouble}
          </p>
        )}
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
        <div className="scrolls" tabIndex={0}>
          {state.remarks.map((remark) => (
            <p key={remark} className="caution">
              {remark}
            </p>
          ))}
          {state.sections.map((section) => (
            <Results key={section.benchmark} section={section} />
          ))}
          {state.sections.length === 0 && <Invitation />}
        </div>
      </div>
    </div>
  );
}
