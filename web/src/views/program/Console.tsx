import { CornerDownLeft, Footprints, TextCursorInput } from "lucide-react";
import { memo, useEffect, useRef, useState } from "react";
import { callsOf } from "../../api/application";
import { coreFor, useConsole } from "../../store/console";
import { report } from "../../store/navigation";
import { getPage, openDialog, usePage } from "../../store/store";
import { classes, coreClass, IconButton } from "../../widgets/controls";
import type { Editor } from "./editor";
import { Replies } from "./Replies";
import { type CallSite, callSiteAt } from "./signature";

export function CorePicker() {
  const cores = usePage((page) => page.status?.config.cores ?? 1);
  const core = coreFor(
    useConsole((state) => state.core),
    cores,
  );
  return (
    <select
      className={classes("core-picker", coreClass(core))}
      aria-label="Core that makes the call"
      value={core}
      onChange={({ target }) => useConsole.setState({ core: Number(target.value) })}
    >
      {[...Array(cores).keys()].map((each) => (
        <option key={each} value={each}>
          core {each}
        </option>
      ))}
    </select>
  );
}

function Signature({ site }: { site: CallSite }) {
  const { params = [], about, holds } = callsOf(getPage().status)[site.name] ?? {};
  return (
    <p className="signature">
      <code>
        {site.name}(
        {params.map(({ name, default: fallback }, index) => (
          <span key={name}>
            {index > 0 && ", "}
            <span className={index === site.argument ? "active" : undefined}>
              {fallback === undefined ? name : `[${name}]`}
            </span>
          </span>
        ))}
        )
      </code>
      {about}
      {holds && <strong>Needs {holds}.</strong>}
    </p>
  );
}

export const Console = memo(function Console() {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor>(null);
  const [site, setSite] = useState<CallSite | null>(null);
  const hasReply = useConsole((state) => state.reply !== null);
  const machine = usePage((page) => page.status?.id);

  // The editor is large, so it loads after the first picture.
  useEffect(() => {
    let wanted = true;
    import("./editor").then(({ createEditor }) => {
      if (!wanted || !host.current) return;
      editor.current = createEditor(host.current, (text) =>
        setSite(callSiteAt(text, callsOf(getPage().status))),
      );
    }, report);
    return () => {
      wanted = false;
      editor.current?.destroy();
    };
  }, []);
  useEffect(() => {
    if (machine) useConsole.setState({ reply: null, blocked: [] });
  }, [machine]);

  return (
    <section className="console" aria-label="Console">
      <div className="console-head">
        <h2>Console</h2>
        <IconButton
          icon={TextCursorInput}
          className="quiet"
          text="Form"
          label="Fill in a call without knowing its syntax"
          onClick={() => openDialog({ name: "form" })}
        />
        <CorePicker />
      </div>
      {site && !hasReply && <Signature site={site} />}
      <Replies retry={(line, stepInto) => editor.current?.submit(stepInto, line)} />
      <div ref={host} className="editor" />
      <div className="actions">
        <IconButton
          icon={Footprints}
          text="Step into"
          label="Start the call and hold it at its first step"
          keys="Shift Enter"
          onClick={() => editor.current?.submit(true)}
        />
        <IconButton
          icon={CornerDownLeft}
          text="Run"
          label="Run the call to its end"
          keys="Enter"
          onClick={() => editor.current?.submit(false)}
        />
      </div>
    </section>
  );
});
