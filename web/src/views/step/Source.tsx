import { memo, useEffect, useState } from "react";
import { messageOf, server } from "../../api/client";
import { type SourceRow, type Token, wrapSource } from "../../layout/wrap";
import { useSize } from "../../widgets/Sized";
import { VirtualList } from "../../widgets/VirtualList";

const LETTER = 6.6;
const MARGINS = 50;
const KEPT_EXCERPTS = 40;

interface SourceFile {
  lines: Token[][];
  wrapped?: { columns: number; rows: SourceRow[] };
}

const files = new Map<string, SourceFile>();

async function load(path: string): Promise<void> {
  const [text, { highlight }] = await Promise.all([server.source(path), import("./highlight")]);
  files.set(path, { lines: highlight(text) });
}

function rowsOf(file: SourceFile, columns: number): SourceRow[] {
  if (file.wrapped?.columns !== columns)
    file.wrapped = { columns, rows: wrapSource(file.lines, columns) };
  return file.wrapped.rows;
}

const Row = memo(function Row({ row, current }: { row: SourceRow; current: boolean }) {
  return (
    <div className={current ? "line current" : "line"}>
      <span className="line-number">{!row.continues && row.line}</span>
      {row.tokens.map(({ text, className }, index) =>
        className ? (
          <span key={index} className={className}>
            {text}
          </span>
        ) : (
          text
        ),
      )}
    </div>
  );
});

interface Spot {
  path: string;
  line: number;
}

const Excerpt = memo(function Excerpt({ path, line, columns }: Spot & { columns: number }) {
  const rows = rowsOf(files.get(path) as SourceFile, columns);
  return (
    <VirtualList
      className="code"
      label="The kernel’s source"
      count={rows.length}
      rowHeight={17}
      // What a probe announces comes after it, so the lines below get more of the room.
      centre={rows.findIndex((row) => row.line === line) + 1}
      subject={path}
      row={(index) => (
        <Row key={index} row={rows[index] as SourceRow} current={rows[index]?.line === line} />
      )}
    />
  );
});

/** The kernel's real source, at the line of a probe. */
export const Source = memo(function Source({ path, line }: { path: string | null; line: number }) {
  const { ref, size } = useSize<HTMLElement>();
  const [outcome, setOutcome] = useState<{ path: string; problem?: string }>();
  useEffect(() => {
    if (!path || files.has(path)) return;
    load(path).then(
      () => setOutcome({ path }),
      (error) => setOutcome({ path, problem: messageOf(error) }),
    );
  }, [path]);

  // Calls pass the same few probes again and again. Their excerpts stay laid out, only hidden.
  const [spots] = useState(() => new Map<string, Spot>());
  const name = `${path}:${line}`;
  if (path && files.has(path) && size.width > 0 && !spots.has(name)) {
    spots.set(name, { path, line });
    if (spots.size > KEPT_EXCERPTS) spots.delete(spots.keys().next().value ?? "");
  }
  const columns = Math.floor((size.width - MARGINS) / LETTER);
  const problem = outcome?.path === path ? outcome.problem : undefined;
  return (
    <section ref={ref} className="source">
      <h3>{path ? name : "Source"}</h3>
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
