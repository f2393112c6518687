import type { Picture } from "../../kernel/picture";
import { looseVmas } from "../../kernel/trees";
import {
  clip,
  formatAddress,
  formatCount,
  formatProt,
  formatSize,
  shortAddress,
} from "../../text/format";
import { classes } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { useSelect } from "./selecting";

const MOST_SHOWN = 3;

/** The VMAs that are in no tree, of whichever bucket. They lie below the tree, with no edge. */
export function LooseVmas({ scene }: { scene: Picture }) {
  const { kernel, marks } = scene;
  const select = useSelect();
  if (kernel.loose.size === 0) return null;
  return (
    <p className="loose-vmas">
      <Term name="loose VMA">In no tree</Term>
      {looseVmas(kernel, MOST_SHOWN).map((node) => (
        <button
          key={node.key}
          type="button"
          className={classes(marks.has("node", node.key) && "changed")}
          title={`A VMA for ${formatAddress(node.start)}, with the handle ${formatAddress(node.key)}`}
          onClick={() => select.address(node.start)}
        >
          <strong>{clip(scene.nodeName(node) ?? shortAddress(node.start), 10)}</strong>{" "}
          {formatSize(node.end - node.start)} {formatProt(node.prot)}
        </button>
      ))}
      {kernel.loose.size > MOST_SHOWN && `+${formatCount(kernel.loose.size - MOST_SHOWN)}`}
    </p>
  );
}
