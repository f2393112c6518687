// A layer as an SVG or a PNG. The figure is what the page draws, so the choice is shown behind.

import { Download } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { messageOf } from "../../api/client";
import { download } from "../../files/text";
import { systemsOf } from "../../kernel/systems/systems";
import { type Figure, figureOf, pngOf, pngSize } from "../../share/figure/figure";
import { whilePosing } from "../../share/figure/posing";
import { useLook } from "../../store/preferences";
import { getPage, LAYERS, type LayerName, setPage, usePage } from "../../store/store";
import { storyOf } from "../../text/story";
import { type Choice, Segmented } from "../../widgets/controls";
import { fileName, LAYER_TITLES } from "./names";

type Subject = "basics" | "systems" | LayerName | "kernel";

const SUBJECTS: Choice<Subject>[] = [
  { value: "basics", text: "Basics", about: "Pages, the page table and frames" },
  ...LAYERS.map((layer, index) => ({
    value: layer,
    text: LAYER_TITLES[layer],
    about: `Layer ${index + 1} of the Kernel view`,
  })),
  { value: "kernel", text: "All four", about: "The whole Kernel view" },
];

const SYSTEMS: Choice<Subject> = {
  value: "systems",
  text: "System",
  about: "The system that is shown above the layers",
};

const SELECTORS: Partial<Record<Subject, string>> = {
  basics: ".basics",
  systems: ".system-panel",
  kernel: ".layers",
};

function draw(subject: Subject): Promise<Figure> {
  // A layer alone has the whole stage, so its trees unfold further.
  const layers = LAYERS.filter((layer) => subject === "kernel" || layer === subject);
  setPage(subject === "basics" ? { view: "basics" } : { view: "kernel", layers });
  const { scene } = getPage();
  const { title = "", caption = "" } = scene ? storyOf(scene, subject === "basics") : {};
  return whilePosing(SELECTORS[subject] ?? `.${subject}-layer`, (part) =>
    figureOf(part, { title, description: caption }, useLook.getState().scale),
  );
}

function useFigure(subject: Subject) {
  const [outcome, setOutcome] = useState<{ figure?: Figure; url?: string; problem?: string }>({});
  useEffect(() => {
    const { view, layers } = getPage();
    let url: string | undefined;
    let isWanted = true;
    setOutcome({});
    draw(subject).then(
      (figure) => {
        if (!isWanted) return;
        url = URL.createObjectURL(figure.svg);
        setOutcome({ figure, url });
      },
      (error) => isWanted && setOutcome({ problem: messageOf(error) }),
    );
    return () => {
      isWanted = false;
      if (url) URL.revokeObjectURL(url);
      setPage({ view, layers });
    };
  }, [subject]);
  return outcome;
}

export function FigurePanel({ takesFocus = false }: { takesFocus?: boolean }) {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (takesFocus) button.current?.focus();
  }, [takesFocus]);
  const [subject, setSubject] = useState<Subject>(() => getPage().view);
  const { figure, url, problem } = useFigure(subject);
  const hasSystems = usePage(({ scene }) => scene !== null && systemsOf(scene.kernel).length > 0);
  const title = usePage(({ status }) => status?.program?.title ?? "pagewalk");
  const position = usePage(({ scene }) => scene?.position);
  const name = (extension: string) => fileName(`${title} ${subject} ${position}`, extension);
  return (
    <div className="share-panel">
      <Segmented
        label="Layer"
        choices={hasSystems ? [...SUBJECTS, SYSTEMS] : SUBJECTS}
        value={subject}
        onChange={setSubject}
      />
      <div className="figure-preview">
        {url && <img src={url} alt="The figure as it will be saved" />}
        {problem && <p role="alert">{problem}</p>}
      </div>
      <div className="share-actions">
        <p className="muted">
          SVG stays sharp and can be edited. PNG looks the same in every program
          {figure && `, and has ${pngSize(figure).join(" × ")} pixels`}.
        </p>
        <button
          type="button"
          className="button"
          disabled={!figure}
          onClick={async () => figure && download(name("png"), await pngOf(figure), "image/png")}
        >
          <Download aria-hidden /> Save PNG
        </button>
        <button
          type="button"
          className="button primary"
          ref={button}
          aria-disabled={!figure}
          onClick={() => figure && download(name("svg"), figure.svg, "image/svg+xml")}
        >
          <Download aria-hidden /> Save SVG
        </button>
      </div>
    </div>
  );
}
