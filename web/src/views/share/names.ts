import type { LayerName, View } from "../../store/store";
import type { Choice } from "../../widgets/controls";

export const LAYER_TITLES: Record<LayerName, string> = {
  superblocks: "Superblocks",
  bucket: "Bucket",
  walk: "Page table",
  frames: "Physical frames",
};

export const VIEW_CHOICES: Choice<View>[] = [
  { value: "basics", text: "Basics", about: "Pages, the page table and frames", keys: "V" },
  { value: "kernel", text: "Kernel", about: "Every structure inside the kernel", keys: "V" },
];

/** A file's name, from the words of a title. */
export function fileName(title: string, extension: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["pagewalk"];
  return `${words.slice(-12).join("-")}.${extension}`;
}
