import { useEffect, useState } from "react";
import { pause } from "../../store/navigation";
import { usePage } from "../../store/store";
import { type Choice, Segmented } from "../../widgets/controls";
import { Modal } from "../../widgets/Modal";
import { FigurePanel } from "./FigurePanel";
import { LinkPanel } from "./LinkPanel";
import { PagePanel } from "./PagePanel";

type Kind = "link" | "page" | "figure";

const KINDS: Choice<Kind>[] = [
  { value: "link", text: "Link", about: "For someone who has pagewalk" },
  { value: "page", text: "Offline page", about: "For anyone with a browser" },
  { value: "figure", text: "Figure", about: "A layer as SVG or PNG" },
];

export default function ShareDialog() {
  const [kind, setKind] = useState<Kind>("link");
  const recording = usePage((page) => page.recording);
  const status = usePage((page) => page.status);
  useEffect(pause, []);
  if (!recording || !status) return null;
  return (
    <Modal title="Share" description="This machine as a link, a page or a figure." wide>
      <div className="share-kinds">
        <Segmented label="Share as" choices={KINDS} value={kind} onChange={setKind} />
      </div>
      {kind === "link" && <LinkPanel recording={recording} />}
      {kind === "page" && <PagePanel recording={recording} status={status} />}
      {kind === "figure" && <FigurePanel />}
    </Modal>
  );
}
