import { memo, useState } from "react";
import type { SourceRow } from "../../layout/wrap";
import { useSize } from "../../widgets/Sized";
import { VirtualList } from "../../widgets/VirtualList";
import { rowsOf, type SourceFile, Tokens, useBuildKey, useSourceFile } from "./sourceFiles";

const LETTER = 6.6;
const MARGINS = 50;
const KEPT_EXCERPTS = 40;

const Row = memo(function Row({ row, current }: { row: SourceRow; current: boolean }) {
  return (
    <div className={current ? "line current" : "line"}>
      <span className="line-number">{!row.continues && row.line}</span>
      <Tokens tokens={row.tokens} />
    </div>
  );
});

interface Spot {
  file: SourceFile;
  line: number;
}

const Excerpt = memo(function Excerpt({ file, line, columns }: Spot & { columns: number }) {
  const rows = rowsOf(file, columns);
  return (
    <VirtualList
      className="code"
      label="The kernel’s source"
      count={rows.length}
      rowHeight={17}
      // What a probe announces comes after it, so the lines below get more of the room.
      centre={rows.findIndex((row) => row.line === line) + 1}
      subject={file}
      row={(index) => (
        <Row key={index} row={rows[index] as SourceRow} current={rows[index]?.line === line} />
      )}
    />
  );
});

/** The kernel's real source, at the line of a probe. */
export const Source = memo(function Source({ path, line }: { path: string | null; line: number }) {
  const { ref, size } = useSize<HTMLElement>();
  const { file, problem } = useSourceFile(path);

  // Calls pass the same few probes again and again. Their excerpts stay laid out, only hidden.
  const [spots] = useState(() => new Map<string, Spot>());
  const place = `${path}:${line}`;
  const name = `${useBuildKey()} ${place}`;
  if (file && size.width > 0 && !spots.has(name)) {
    spots.set(name, { file, line });
    if (spots.size > KEPT_EXCERPTS) spots.delete(spots.keys().next().value ?? "");
  }
  const columns = Math.floor((size.width - MARGINS) / LETTER);
  return (
    <section ref={ref} className="source">
      <h3>{path ? place : "Source"}</h3>
      <div className="excerpts">
        {[...spots].map(([key, spot]) => (
          <div key={key} className={key === name ? "excerpt shown" : "excerpt"}>
            <Excerpt {...spot} columns={columns} />
          </div>
        ))}
        {!spots.has(name) && (
          <p className="empty">
            {path
              ? (problem ?? "Loading…")
              : "Each step shows the line of the kernel that it has reached."}
          </p>
        )}
      </div>
    </section>
  );
});
