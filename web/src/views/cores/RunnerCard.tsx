import { Check, GitBranch, Play, X } from "lucide-react";
import { canMove, type Runner } from "../../race/cores";
import { moveCore } from "../../store/cores";
import { CoreBadge, classes, coreClass } from "../../widgets/controls";
import { useScrollTo } from "../../widgets/useScrollTo";

/** Cores with one digit have a key of their own. */
const KEYED_CORES = 10;

interface RunnerCardProps {
  runner: Runner;
  result: string | null;
  owes: boolean;
  /** Another core moved here in the recorded past, so moving this one makes a branch. */
  branches: boolean;
  chosen: boolean;
}

function prospectOf({ runner, result, owes }: RunnerCardProps) {
  if (runner.ended)
    return runner.call?.error
      ? { Icon: X, text: `Failed with ${result}` }
      : { Icon: Check, text: `Returned ${result}` };
  if (runner.wait) return { Icon: null, text: `Waits for ${runner.wait.text}` };
  return {
    Icon: null,
    text: `Next: ${runner.next ?? "its next step"}${owes ? ", or its answer" : ""}`,
  };
}

/** The whole card is the button, and it keeps its height, so that it can be clicked again and again. */
export function RunnerCard(props: RunnerCardProps) {
  const { runner, owes, branches, chosen } = props;
  const { core, text, wait, ended } = runner;
  const ref = useScrollTo<HTMLLIElement>(chosen);
  const movable = canMove(runner) || owes;
  const { Icon, text: prospect } = prospectOf(props);
  const action = branches ? `Continue from here with core ${core}` : `Move core ${core}`;
  return (
    <li
      ref={ref}
      className={classes(
        "runner",
        coreClass(core),
        wait && "waits",
        ended && "ended",
        chosen && "chosen",
      )}
      data-core={core}
    >
      <button
        type="button"
        aria-disabled={!movable}
        title={`${text}\n${prospect}`}
        onClick={() => moveCore(core)}
      >
        <span className="unseen">{action}: </span>
        <CoreBadge core={core} hollow={!movable} />
        <code>{text}</code>
        <span className="prospect">
          {Icon && <Icon aria-hidden />} {prospect}
        </span>
        {movable && (
          <span className={classes("go", branches && "branches")} aria-hidden>
            {branches ? <GitBranch /> : wait && <Play />}
            {!wait && (branches ? "Branch" : `Move${core < KEYED_CORES ? ` ⇧${core}` : ""}`)}
          </span>
        )}
      </button>
    </li>
  );
}
