// The structure of whichever allocator serves malloc. Addresses are told from the heap's start.

import { sum } from "d3-array";
import type { ComponentType } from "react";
import {
  bootBlocks,
  ownBlocks,
  tinyBlocks,
  tinyList,
  tinyRange,
} from "../../../kernel/systems/allocators";
import { allocatorOf, type Block, sizeOf } from "../../../kernel/systems/blocks";
import { systemOfStep } from "../../../kernel/systems/systems";
import type { Scene } from "../../../store/scene";
import { formatBytes, plural } from "../../../text/format";
import { classes } from "../../../widgets/controls";
import { Term } from "../../../widgets/Tip";
import { hasChanged } from "../touched";
import { BlockCells, BlockStrip } from "./Blocks";
import { Buddy } from "./Buddy";
import { Chain } from "./Chain";
import { Mimalloc } from "./Mimalloc";
import { Tlsf } from "./Tlsf";

const MOST_IN_CHAIN = 5;

function Bootalloc({ scene }: { scene: Scene }) {
  const { kernel, moment } = scene;
  // Between the bump and the handing out, the newest block is nobody's, and yet not lost.
  const isPending = moment.past.findLast(systemOfStep)?.probe === "boot_bump";
  const top = kernel.table.get("bootalloc.top");
  const blocks = bootBlocks(kernel).map(
    (block): Block => (isPending && block.end === top ? { ...block, kind: "busy" } : block),
  );
  const lost = sum(blocks, (block) => (block.kind === "lost" ? Number(sizeOf(block)) : 0));
  const heading = (
    <>
      <Term name="bootalloc" />{" "}
      <span className="muted">the top only rises, so {formatBytes(BigInt(lost))} are lost</span>
    </>
  );
  return (
    <>
      <BlockStrip scene={scene} blocks={blocks} heading={heading} />
      <BlockCells scene={scene} blocks={blocks} />
    </>
  );
}

function Tinyalloc({ scene }: { scene: Scene }) {
  const { kernel } = scene;
  const blocks = tinyBlocks(kernel);
  const heading = (
    <>
      tinyalloc <span className="muted">its blocks have no headers</span>
    </>
  );
  const orders = { used: "latest first", free: "by address" };
  const nameOf = (list: "used" | "free" | "fresh", about: string) => (
    <dt className={classes(hasChanged(scene, `tinyalloc.${list}`) && "changed")}>
      <b>{list}</b> {about}
    </dt>
  );
  return (
    <>
      <BlockStrip scene={scene} blocks={blocks} heading={heading} />
      <dl className="block-lists">
        {(["used", "free"] as const).map((kind) => (
          <div key={kind} data-list={kind}>
            {nameOf(kind, orders[kind])}
            <dd>
              <Chain
                scene={scene}
                blocks={tinyList(kernel, kind).map((at) => ({ ...tinyRange(kernel, at), kind }))}
                most={MOST_IN_CHAIN}
              />
            </dd>
          </div>
        ))}
        <div data-list="fresh">
          {nameOf("fresh", "no block yet")}
          <dd>
            <Term name="descriptor">{plural(tinyList(kernel, "fresh").length, "descriptor")}</Term>
          </dd>
        </div>
      </dl>
      <BlockCells scene={scene} blocks={blocks} />
    </>
  );
}

function OwnAllocator({ scene }: { scene: Scene }) {
  const blocks = ownBlocks(scene.kernel);
  const heading = (
    <>
      Your allocator <span className="muted">the blocks that app_malloc has handed out</span>
    </>
  );
  return (
    <>
      <BlockStrip scene={scene} blocks={blocks} heading={heading} />
      <BlockCells scene={scene} blocks={blocks} />
    </>
  );
}

const VIEWS: Record<string, ComponentType<{ scene: Scene }>> = {
  bootalloc: Bootalloc,
  buddy: Buddy,
  tlsf: Tlsf,
  tinyalloc: Tinyalloc,
  mimalloc: Mimalloc,
};

export function AllocatorView({ scene }: { scene: Scene }) {
  const View = VIEWS[allocatorOf(scene.kernel)] ?? OwnAllocator;
  return (
    <div className="system-column">
      <View scene={scene} />
    </div>
  );
}
