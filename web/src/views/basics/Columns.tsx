import { hasFlag, locate, PAGE } from "../../kernel/paging";
import { allBuckets } from "../../kernel/superblocks";
import { shapeOf, vmaTree } from "../../kernel/trees";
import type { Scene } from "../../store/scene";
import { plural } from "../../text/format";
import { Term } from "../../widgets/Tip";
import type { Change } from "../../wire/table";

/** The headings of the diagram's three columns. */
export function Columns({ scene }: { scene: Scene }) {
  const { kernel, moment } = scene;
  const bytes = allBuckets(kernel).reduce(
    (sum, bucket) => sum + shapeOf(kernel, vmaTree(bucket)).bytes,
    0n,
  );
  // Basics knows only last-level entries. One that cannot be found went with its table.
  const isLastLevel = ({ field, key, before, after }: Change) =>
    field === "pte.value" &&
    (hasFlag(before | after, "huge") || (locate(kernel, key)?.level ?? 1) === 1);
  const touched = moment.past.some((step) => step.changes.some(isLastLevel));
  const verdict = touched ? "changed by this line" : "unchanged by this line";
  return (
    <div className="columns">
      <div>
        <h3>
          Virtual <Term name="page">pages</Term>
        </h3>
        <p data-testid="pages-mapped">{plural(bytes / PAGE, "page")} mapped</p>
      </div>
      <div>
        <h3>
          <Term name="page table">Page table</Term>
        </h3>
        <p
          data-testid="table-verdict"
          className={
            moment.call ? (touched ? "table-verdict changed" : "table-verdict") : undefined
          }
        >
          {moment.call ? verdict : "one entry for each page"}
        </p>
      </div>
      <div>
        <h3>
          Physical <Term name="frame">frames</Term>
        </h3>
        <p>the real memory</p>
      </div>
    </div>
  );
}
