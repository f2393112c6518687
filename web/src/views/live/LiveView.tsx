// A workload or a program that runs freely on all cores, seen through ten summaries a second.

import { Pause, Play, Search } from "lucide-react";
import { memo, useState } from "react";
import { WORKLOADS } from "../../api/options";
import type { Status } from "../../api/types";
import { pauseInto, startWorkload, useWatch, type Watch } from "../../store/live";
import { usePage } from "../../store/store";
import { formatCount, plural } from "../../text/format";
import { commandLine, endingOf } from "../../text/process";
import { IconButton } from "../../widgets/controls";
import { OutputPanel, ProcessButtons, ProcessHead } from "../process/Process";
import { CoreRows } from "./CoreRows";
import { FrameLevels } from "./FrameLevels";
import { Gauges } from "./Gauges";
import { Ownership } from "./Ownership";
import { SystemCounters } from "./SystemCounters";

const DEFAULT_COUNT = 1000;

const usesCount = (workload: string) => WORKLOADS[workload]?.includes("count") ?? false;
const describe = (workload: string, count: number) =>
  (WORKLOADS[workload] ?? "").replace("`count`", formatCount(count)).replaceAll("`", "");

function useWorkloads(): string[] {
  const hasOwn = usePage(({ status }) => status?.application?.hooks.includes("app_workload"));
  return Object.keys(WORKLOADS).filter((workload) => workload !== "app" || hasOwn);
}

const COUNT_LABELS: Record<string, string> = {
  btree: "Keys for each core",
  "oltp-olap": "Snapshots",
  "heap-trial": "Calls for each core",
};

function CountField(props: { label: string; count: number; onChange(count: number): void }) {
  const { label, count, onChange } = props;
  return (
    <label>
      {label}{" "}
      <input
        type="number"
        min={1}
        required
        value={count || ""}
        onChange={({ target }) => onChange(Number(target.value))}
      />
    </label>
  );
}

function Invitation({ cores }: { cores: number }) {
  const [count, setCount] = useState(DEFAULT_COUNT);
  const workloads = useWorkloads();
  return (
    <div className="invitation">
      <h2>Let {plural(cores, "core")} run freely</h2>
      <p className="muted">
        Pick a workload. Nothing is recorded while it runs, so the cores really race. Pause at any
        time to see every structure in detail; steps after that cannot be branched from.
      </p>
      <div className="cards">
        {workloads.map((workload) => (
          <button key={workload} type="button" onClick={() => startWorkload(workload, count)}>
            <strong>{workload}</strong>
            <span className="muted">{describe(workload, count)}</span>
          </button>
        ))}
      </div>
      <CountField label="Count" count={count} onChange={setCount} />
    </div>
  );
}

function Inspect({ free }: { free: boolean }) {
  return (
    <IconButton
      icon={free ? Pause : Search}
      className="primary"
      text={free ? "Pause and inspect" : "Inspect"}
      label="Park the cores between calls, and open the Kernel view"
      onClick={() => pauseInto("kernel")}
    />
  );
}

const Controls = memo(function Controls(props: {
  workload: string;
  count: number;
  free: boolean;
  running: boolean;
}) {
  const [workload, setWorkload] = useState(props.workload);
  const [count, setCount] = useState(props.count);
  const workloads = useWorkloads();
  const unchanged = workload === props.workload && count === props.count;
  const action = !unchanged ? "Start" : props.free ? "Start again" : "Resume";
  return (
    <>
      <select
        aria-label="Workload"
        value={workload}
        onChange={({ target }) => setWorkload(target.value)}
      >
        {workloads.map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
      {usesCount(workload) && (
        <CountField
          label={COUNT_LABELS[workload] ?? "Pages for each core"}
          count={count}
          onChange={setCount}
        />
      )}
      {!(unchanged && props.running) && (
        <IconButton
          icon={Play}
          text={action}
          label={`${action} the workload`}
          onClick={() => startWorkload(workload, count)}
        />
      )}
      <span className="muted about">{describe(workload, count)}</span>
      <Inspect free={props.free} />
    </>
  );
});

function Dashboard({ watch, status }: { watch: Watch; status: Status }) {
  const { workload, count, seconds } = watch.live;
  const free = status.activity === "free";
  const running = free && watch.live.running;
  const { process } = status;
  const stopped = process?.has_ended ? `${endingOf(process)} after` : "Stopped after";
  return (
    <>
      <div className="toolbar">
        <h2 data-testid="run-time">
          {running ? "Running for" : free ? "Finished after" : stopped} {seconds.toFixed(1)} s
        </h2>
        {process ? (
          <>
            <code className="muted command">{commandLine(process)}</code>
            <ProcessButtons status={status} process={process} />
            <Inspect free={free} />
          </>
        ) : (
          <Controls workload={workload} count={count} free={free} running={running} />
        )}
      </div>
      <SystemCounters kernel={watch.kernel} />
      <div className="dashboard">
        <Gauges watch={watch} />
        <Ownership kernel={watch.kernel} />
        <CoreRows watch={watch} />
        {process && <OutputPanel process={process} />}
        <FrameLevels watch={watch} />
      </div>
    </>
  );
}

export function LiveView({ status }: { status: Status }) {
  const watch = useWatch((state) => state.watch);
  if (watch?.machine === status.id) return <Dashboard watch={watch} status={status} />;
  if (status.activity === "free") return <p className="empty">Waiting for the first summary…</p>;
  if (status.process)
    return (
      <div className="invitation">
        <ProcessHead status={status} process={status.process} />
      </div>
    );
  return <Invitation cores={status.config.cores} />;
}
