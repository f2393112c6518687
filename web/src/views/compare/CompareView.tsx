// This machine beside another of its family: a branch, or the same program on another kernel.

import { useCallback, useEffect, useMemo, useState } from "react";
import type { ComparedCall, Status } from "../../api/types";
import { describeConfig, originOf } from "../../race/family";
import { type Pair, useComparison, useStatusOf } from "../../store/comparison";
import { letterOf, type Member, refreshFamily, useFamily } from "../../store/family";
import { setPage, usePage } from "../../store/store";
import { describeOrigin } from "../branches/Family";
import { CallTable } from "./CallTable";
import { Differences } from "./Differences";
import { Side } from "./Side";
import { Totals } from "./Totals";
import { TwinCards, TwinMenu } from "./Twins";

function Compared({ status, rival, older }: { status: Status; rival: Status; older: boolean }) {
  const other = useStatusOf(rival);
  // The older machine stays on the left and keeps its colour, whichever of the two is open.
  const machines: Pair<Status> = older ? [status, other] : [other, status];
  const [left, right] = [letterOf(machines[0].id) ?? "", letterOf(machines[1].id) ?? ""];
  const letters = useMemo<Pair<string>>(() => [left, right], [left, right]);
  const [chosen, setChosen] = useState<Pair<number | null>>([null, null]);
  const positions: Pair<number> = [chosen[0] ?? machines[0].steps, chosen[1] ?? machines[1].steps];
  const { whole, sides, problem } = useComparison(machines, positions);
  const job = other.job ?? status.job;
  const showAfter = useCallback(
    ({ results }: ComparedCall) => setChosen([results[0]?.end ?? null, results[1]?.end ?? null]),
    [],
  );

  if (problem)
    return (
      <p className="empty failed" role="alert">
        {problem}
      </p>
    );
  if (!whole || !sides || job) {
    return (
      <p className="empty">
        {job?.label ?? "Comparing"}…<br />
        <progress aria-label="Progress" max={job?.total || 1} value={job?.done} />
      </p>
    );
  }
  return (
    <div className="compared">
      <div className="accounts">
        <Totals comparison={whole} letters={letters} />
        <CallTable
          comparison={whole}
          positions={sides.positions}
          letters={letters}
          onPick={showAfter}
        />
        <Differences sides={sides} letters={letters} />
      </div>
      {([0, 1] as const).map((side) => (
        <Side
          key={side}
          side={side}
          status={machines[side]}
          sides={sides}
          position={positions[side]}
          onSeek={(position) => setChosen(chosen.with(side, position) as Pair<number | null>)}
        />
      ))}
    </div>
  );
}

/** Unless one was picked, the machine that this one came from, or else the latest. */
function rivalAmong(others: Member[], status: Status, picked: string | null): Member | undefined {
  const withId = (id: string | null) => others.find((member) => member.status.id === id);
  return withId(picked) ?? withId(originOf(status)) ?? others.at(-1);
}

export function CompareView({ status }: { status: Status }) {
  const members = useFamily((family) => family.members);
  const others = letterOf(status.id)
    ? members.filter((member) => member.status.id !== status.id)
    : [];
  const rival = rivalAmong(
    others,
    status,
    usePage((page) => page.rival),
  );
  useEffect(() => void refreshFamily(), []);
  if (!rival) return <TwinCards status={status} />;
  return (
    <>
      <div className="toolbar">
        <h2>{members[0]?.status.program?.title ?? "Calls from the console"}</h2>
        <label>
          Compare {letterOf(status.id)} with{" "}
          <select
            value={rival.status.id}
            onChange={({ target }) => setPage({ rival: target.value })}
          >
            {others.map(({ letter, status: other }) => (
              <option key={other.id} value={other.id}>
                {letter}: {other.twin ? describeConfig(other) : describeOrigin(other)}
              </option>
            ))}
          </select>
        </label>
        <TwinMenu status={status} />
      </div>
      <Compared
        key={`${status.id} ${rival.status.id}`}
        status={status}
        rival={rival.status}
        older={
          members.findIndex((member) => member.status.id === status.id) < members.indexOf(rival)
        }
      />
    </>
  );
}
