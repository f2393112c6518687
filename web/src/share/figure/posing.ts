// Puts the page's picture in order for a figure, and back again.

/** In rem: what stays free below the bucket's trees. */
const BREATH = 1.25;
/** In rem. On a whole stage, the frames would be slivers. */
const FRAMES_HEIGHT = 15;

/** One frame lays the layers out, the next lets their drawings take their size, the third has them. */
async function layout(): Promise<void> {
  for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
}

/** The bucket keeps room for trees to grow in, which would only be a hole in a figure. */
function slackOf(layer: Element, rem: number): number {
  if (layer.matches(".frames-layer")) return Math.max(0, layer.clientHeight - FRAMES_HEIGHT * rem);
  if (!layer.matches(".bucket-layer")) return 0;
  const key = layer.querySelector(".tree-key");
  const isContent = (each: Element) => each.childElementCount === 0 && !key?.contains(each);
  const boxes = [...layer.querySelectorAll(":not(svg, g, div)")]
    .filter(isContent)
    .map((each) => each.getBoundingClientRect());
  const lowest = boxes.reduce((most, { bottom }) => Math.max(most, bottom), 0);
  const floor = layer.getBoundingClientRect().bottom - (key?.clientHeight ?? 0);
  return Math.max(0, floor - lowest - BREATH * rem);
}

/** For each label in the trees, how far it is below its natural size. */
function drawingOfTrees(rem: number): string {
  const labels = [...document.querySelectorAll<SVGTextElement>("main .trees svg text")];
  const zoomOf = (label: SVGTextElement) => ((label.getScreenCTM()?.a ?? 1) * 16) / rem;
  return labels.map((label) => Math.min(1, zoomOf(label)).toFixed(1)).join();
}

let queue: Promise<unknown> = Promise.resolve();

/** Calls `take` with the part of the picture that `selector` names, one figure at a time. */
export function whilePosing<T>(selector: string, take: (part: Element) => Promise<T>): Promise<T> {
  async function pose(): Promise<T> {
    const root = document.documentElement;
    const layers = () => [...document.querySelectorAll<HTMLElement>("main .layer")];
    root.dataset.posing = "";
    try {
      await layout();
      for (const animation of document.querySelector("main")?.getAnimations({ subtree: true }) ??
        [])
        animation.finish();
      const rem = Number.parseFloat(getComputedStyle(root).fontSize);
      const heights = layers().map((layer) => layer.offsetHeight - slackOf(layer, rem));
      const before = drawingOfTrees(rem);
      for (const [at, layer] of layers().entries()) layer.style.maxHeight = `${heights[at]}px`;
      await layout();
      // Trees that are short of room shrink or fold, so they get back as much as they need.
      const bucket = layers().find((layer) => layer.matches(".bucket-layer"));
      for (let tries = 0; bucket && tries < 8 && drawingOfTrees(rem) !== before; tries++) {
        bucket.style.maxHeight = `${bucket.offsetHeight + 1.5 * rem}px`;
        await layout();
      }
      const part = document.querySelector(`main ${selector}`);
      if (!part) throw new Error("Figures come from Basics and Kernel. Show one of them first.");
      return await take(part);
    } finally {
      delete root.dataset.posing;
      for (const layer of layers()) layer.style.maxHeight = "";
    }
  }
  const result = queue.then(pose);
  queue = result.catch(() => {});
  return result;
}
