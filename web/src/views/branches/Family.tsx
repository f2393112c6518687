// The machines that share a past with this one, drawn as lines that fork.

import { Columns2, Trash2 } from "lucide-react";
import type { Status } from "../../api/types";
import { describeConfig, originOf, troubleOf } from "../../race/family";
import { discard, switchTo } from "../../store/branches";
import { letterOf, type Member, useFamily } from "../../store/family";
import { setPage } from "../../store/store";
import { formatCount, plural } from "../../text/format";
import { classes, IconButton } from "../../widgets/controls";
import { useScrollTo } from "../../widgets/useScrollTo";

export function describeOrigin(status: Status): string {
  if (status.parent)
    return `from ${letterOf(status.parent.id) ?? "step"} at ${formatCount(status.parent.step)}`;
  return status.twin ? describeConfig(status) : "original";
}

function Line({ members, row }: { members: Member[]; row: number }) {
  const longest = Math.max(1, ...members.map(({ status }) => status.steps));
  const { parent, steps } = (members[row] as Member).status;
  const from = parent?.step ?? 0;
  const parentRow = members.findIndex(({ status }) => status.id === parent?.id);
  const style = {
    left: `${(100 * from) / longest}%`,
    width: `${(100 * Math.max(0, steps - from)) / longest}%`,
    "--rows-up": parentRow < 0 ? 0 : row - parentRow,
  };
  return (
    <span className="lineage">
      <span style={style} />
    </span>
  );
}

export function Family({ current }: { current: Status }) {
  const known = useFamily((family) => family.members);
  const shown = useScrollTo<HTMLLIElement>(`${current.id} ${known.length}`);
  if (known.length < 2 || !letterOf(current.id)) return null;
  const members = known.map((member) =>
    member.status.id === current.id ? { ...member, status: current } : member,
  );
  return (
    <ul className="family" aria-label="Branches">
      {members.map(({ letter, status }, row) => {
        const { id } = status;
        const isCurrent = id === current.id;
        const hasOffspring = members.some((member) => originOf(member.status) === id);
        const trouble = troubleOf(status);
        return (
          <li
            key={id}
            ref={isCurrent ? shown : undefined}
            className={classes(isCurrent && "current")}
          >
            <button
              type="button"
              className="member"
              aria-current={isCurrent}
              title={`${describeOrigin(status)}, ${plural(status.steps, "step")}`}
              onClick={() => isCurrent || switchTo(id)}
            >
              <span className="unseen">Branch </span>
              <span className="letter">{letter}</span>
              <Line members={members} row={row} />
              <span className="origin">
                {trouble && <strong className="failed">{trouble} </strong>}
                {describeOrigin(status)}
              </span>
            </button>
            {!isCurrent && (
              <>
                <IconButton
                  icon={Columns2}
                  className="quiet"
                  label={`Compare with ${letter}`}
                  onClick={() => setPage({ tool: "compare", rival: id })}
                />
                <IconButton
                  icon={Trash2}
                  className="quiet"
                  label={
                    hasOffspring
                      ? `Others were made from ${letter}, so it stays`
                      : `Discard ${letter}`
                  }
                  disabled={hasOffspring}
                  onClick={() => discard(id)}
                />
              </>
            )}
          </li>
        );
      })}
    </ul>
  );
}
