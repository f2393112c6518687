// Buttons on the lanes, where a compare-and-swap was lost, undone, or a hazard arose.

import { type LucideIcon, TriangleAlert, Undo2, X } from "lucide-react";
import type { Incident, IncidentKind } from "../../race/incidents";
import { seek } from "../../store/navigation";
import { getPage, setPage } from "../../store/store";
import { formatCount } from "../../text/format";
import type { Point } from "../../widgets/Canvas";

const ICONS: Record<IncidentKind, LucideIcon> = { lost: X, rollback: Undo2, hazard: TriangleAlert };
const SIZE = 14;
const MOST_SHOWN = 80;

function visit({ index }: Incident): void {
  if (getPage().detail !== "atomic") setPage({ detail: "step" });
  void seek(index + 1);
}

/** Marks that would cover each other move aside, or are left out if they say the same. */
function spread(incidents: Incident[], pointOf: (incident: Incident) => Point) {
  const placed: (Incident & Point)[] = [];
  for (const incident of incidents) {
    const point = pointOf(incident);
    const covered = placed.findLast(
      ({ x, y }) => Math.abs(y - point.y) < SIZE && point.x < x + SIZE,
    );
    if (!covered) placed.push({ ...incident, ...point });
    else if (
      covered.core === incident.core &&
      covered.kind !== incident.kind &&
      covered.x < point.x + SIZE
    )
      placed.push({ ...incident, ...point, x: covered.x + SIZE + 1 });
    if (placed.length === MOST_SHOWN) break;
  }
  return placed;
}

export function Incidents({
  incidents,
  pointOf,
}: {
  incidents: Incident[];
  pointOf(incident: Incident): Point;
}) {
  return spread(incidents, pointOf).map((incident) => {
    const { kind, core, index, text, x, y } = incident;
    const Icon = ICONS[kind];
    const label = `Step ${formatCount(index + 1)}, core ${core}: ${text}`;
    return (
      <button
        key={index}
        type="button"
        className={`incident ${kind}`}
        style={{ left: `${x / 16}rem`, top: `${y / 16}rem` }}
        aria-label={label}
        title={label}
        onClick={() => visit(incident)}
      >
        <Icon aria-hidden />
      </button>
    );
  });
}
