// What the Kernel view must show for a snapshot. It shares no code with the page.

const bits = (word, lowest, width) => Number(BigInt.asUintN(width, word >> BigInt(lowest)));
const frameIn = (entry) => bits(entry, 12, 40) * 4096;
const range = (length) => [...Array(length).keys()];

function size(bytes) {
  const [unit, name] = [
    [2 ** 30, "G"],
    [2 ** 20, "M"],
    [1024, "K"],
  ].find(([each]) => bytes >= each);
  return `${bytes % unit ? (Math.floor((10 * bytes) / unit) / 10).toFixed(1) : bytes / unit}${name}`;
}

/** The page chooses which bucket, address and child to show. The snapshot decides all the rest. */
export function expected({ entities }, { bucket, address, child }) {
  const get = (entity, key, field, fallback = 0) =>
    BigInt(entities[entity]?.[`0x${key.toString(16)}`]?.[field] ?? fallback);
  const keysOf = (entity) => Object.keys(entities[entity] ?? {}).map(Number);
  const root = Number(get("geometry", 0, "page_table_root"));

  function nest(node) {
    if (!node) return null;
    const field = (name) => get("node", node, name);
    const label = `…${field("start").toString(16).slice(-8)} ${size(Number(field("size")))} node-${field("colour") ? "red" : "black"}`;
    return [nest(field("left")), label, nest(field("right"))];
  }

  function tree(key) {
    const writer = bits(get("lock", key, "state"), 32, 32) - 1;
    const reader = Math.log2(Number(get("lock", key, "reader_cores")));
    const lock =
      writer >= 0
        ? `write-locked by core ${writer}`
        : reader >= 0
          ? `read-locked by core ${reader}`
          : "unlocked";
    return { shape: [nest(get("tree", key, "root"))].filter(Boolean), lock };
  }

  function inOrder(node) {
    if (!node) return [];
    const field = (name) => get("node", node, name);
    const prot = [..."rwx"]
      .map((letter, bit) => (bits(field("prot"), bit, 1) ? letter : "-"))
      .join("");
    return [
      ...inOrder(field("left")),
      `${size(Number(field("size")))} ${prot}`,
      ...inOrder(field("right")),
    ];
  }

  let table = root;
  const walk = [39, 30, 21, 12].map((shift) => {
    const index = bits(address, shift, 9);
    const entry = table ? get("pte", table + 8 * index, "value") : 0n;
    table = frameIn(entry);
    const frame = entry ? `0x${table.toString(16)}` : null;
    return {
      index: `[${index}]`,
      bits: index.toString(2).padStart(9, "0"),
      frame,
      present: bits(entry, 0, 1) === 1,
    };
  });

  const uses = new Map(keysOf("slab").map((frame) => [frame, "use-kernel"]));
  (function visit(frame, level) {
    for (const key of keysOf("pte").filter((each) => each >= frame && each < frame + 4096)) {
      const entry = get("pte", key, "value");
      if (bits(entry, 7, 1)) continue;
      uses.set(frameIn(entry), level > 1 ? "use-table" : "use-data");
      if (level > 1) visit(frameIn(entry), level - 1);
    }
  })(root, 4);

  function useOf(number) {
    const frame = number * 4096;
    if (
      keysOf("boot_range").some(
        (start) => start <= frame && frame < start + Number(get("boot_range", start, "size")),
      )
    ) {
      return "use-kernel";
    }
    if (!bits(get("frame_row", number >> 6, "bits"), number % 64, 1)) return "vacant";
    return uses.get(frame) ?? "use-taken";
  }

  const counted = ["frame_tree", "reservation"].flatMap((entity) =>
    keysOf(entity).map((key) => bits(get(entity, key, "word"), 0, 13)),
  );
  return {
    superblocks: range(24)
      .map((index) => get("superblock", index, "owner", 255))
      .map((owner) => (owner === 255n ? "vacant" : `core-${owner}`)),
    bucket,
    trees: [tree(2 * bucket), tree(2 * bucket + 1)],
    strip: inOrder(get("tree", 2 * bucket, "root")),
    address,
    walk,
    child,
    children: range(8)
      .map((index) => get("frame_child", child - (child % 8) + index, "word"))
      .map((word) => (bits(word, 14, 1) ? "huge" : String(bits(word, 0, 14)))),
    frames: range(512).map((index) => useOf(child * 512 + index)),
    freeFrames: counted.reduce((sum, free) => sum + free),
  };
}
