import type { ReactNode } from "react";
import { LAYERS, type LayerName, toggleLayer, usePage } from "../../store/store";
import { classes } from "../../widgets/controls";

interface LayerProps {
  name: LayerName;
  title: ReactNode;
  summary: ReactNode;
  tools?: ReactNode;
  className?: string | false;
  children: ReactNode;
}

export function Layer({ name, title, summary, tools, className, children }: LayerProps) {
  const open = usePage((page) => page.layers.includes(name));
  return (
    <section className={classes("layer", open && `${name}-layer`, open && className)}>
      <div className="layer-head">
        <button
          type="button"
          className="layer-toggle"
          aria-expanded={open}
          aria-label={`Layer ${LAYERS.indexOf(name) + 1}: ${name}`}
          title={open ? "Fold this layer" : "Unfold this layer"}
          onClick={() => toggleLayer(name)}
        >
          {LAYERS.indexOf(name) + 1}
        </button>
        <h2>{title}</h2>
        <p className="layer-summary">{summary}</p>
        {open ? (
          tools
        ) : (
          <button
            type="button"
            className="link"
            aria-label={`Show layer ${name}`}
            onClick={() => toggleLayer(name)}
          >
            Show
          </button>
        )}
      </div>
      {open && children}
    </section>
  );
}
