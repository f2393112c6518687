// A script's tables and plots, with their exports.

import { Download, Table2 } from "lucide-react";
import { memo, type ReactNode, useEffect, useMemo, useState } from "react";
import { download } from "../../files/text";
import { formatCell, numberOf } from "../../script/cells";
import type { PlotEvent, TableEvent } from "../../script/events";
import { useLook } from "../../store/preferences";
import { clip, formatCount, plural } from "../../text/format";
import { IconButton } from "../../widgets/controls";
import { useSize } from "../../widgets/Sized";
import { describePlot, drawPlot, exportPlot } from "./plot/draw";

const FIRST_ROWS = 20;
const MOST_CELLS = 10_000;
const MOST_COLUMNS = 100;
const LONGEST_CELL = 200;

function fileName(title: string | null, script: string, extension: string): string {
  const words = (title ?? script.replace(/\.py$/, "")).match(/[\p{L}\p{N}]+/gu) ?? ["results"];
  return `${words.join("-").toLowerCase().slice(0, 80)}.${extension}`;
}

function Grid({ table, isWhole = false }: { table: TableEvent; isWhole?: boolean }) {
  const [isLong, setLong] = useState(isWhole);
  const columns = table.columns.slice(0, MOST_COLUMNS);
  const most = Math.floor(MOST_CELLS / Math.max(columns.length, 1));
  const rows = table.rows.slice(0, isLong ? most : FIRST_ROWS);
  const kinds = columns.map((_, at) =>
    rows.some((row) => numberOf(row[at] ?? null) !== null) ? "number" : undefined,
  );
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <div className="grid" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map(({ name }, at) => (
                <th key={name} scope="col" className={kinds[at]}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...rows.entries()].map(([number, row]) => (
              <tr key={number}>
                {columns.map(({ name, unit }, at) => (
                  <td key={name} className={kinds[at]} title={kinds[at] && String(row[at] ?? "")}>
                    {clip(formatCell(row[at] ?? null, unit), LONGEST_CELL)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {(rows.length < table.rows.length || columns.length < table.columns.length) && (
        <p className="figure-note">
          {formatCount(rows.length)} of {plural(table.rows.length, "row")}
          {columns.length < table.columns.length && ` and the first ${MOST_COLUMNS} columns`}. The
          CSV has all.{" "}
          {!isLong && rows.length < table.rows.length && (
            <button type="button" className="link" onClick={() => setLong(true)}>
              Show more
            </button>
          )}
        </p>
      )}
    </>
  );
}

function SaveAs({ format, onClick }: { format: string; onClick(): void }) {
  const label = `Download as ${format}`;
  return (
    <IconButton
      icon={Download}
      className="quiet small"
      text={format}
      label={label}
      onClick={onClick}
    />
  );
}

function Caption({ title, children }: { title: string; children: ReactNode }) {
  return (
    <figcaption>
      <h3>{title}</h3>
      {children}
    </figcaption>
  );
}

function saveTable({ csv }: TableEvent, title: string | null, script: string): void {
  download(fileName(title, script, "csv"), csv, "text/csv");
}

export const TableFigure = memo(function TableFigure(props: {
  table: TableEvent;
  script: string;
  isWhole?: boolean;
}) {
  const { table, script, isWhole = false } = props;
  return (
    <figure className="figure table-figure">
      <Caption title={table.title ?? plural(table.rows.length, "row")}>
        <SaveAs format="CSV" onClick={() => saveTable(table, table.title, script)} />
      </Caption>
      <Grid table={table} isWhole={isWhole} />
    </figure>
  );
});

/** Dragging the workbench's edge redraws each plot only in strides. */
const WIDTH_STRIDE = 16;

function Drawn({ plot }: { plot: PlotEvent }) {
  const { ref, size } = useSize<HTMLDivElement>();
  const theme = useLook((look) => look.theme);
  const width = WIDTH_STRIDE * Math.floor(size.width / WIDTH_STRIDE);
  const svg = useMemo(
    () => (width > 0 ? drawPlot(plot, theme, width) : null),
    [plot, theme, width],
  );
  useEffect(() => {
    if (svg) ref.current?.replaceChildren(svg);
  }, [ref, svg]);
  return <div ref={ref} className="chart" />;
}

export const PlotFigure = memo(function PlotFigure(props: { plot: PlotEvent; script: string }) {
  const { plot, script } = props;
  const [showsData, setShowsData] = useState(false);
  const savePlot = () =>
    download(fileName(plot.title, script, "svg"), exportPlot(plot), "image/svg+xml");
  return (
    <figure className="figure plot-figure">
      <Caption title={plot.title ?? describePlot(plot)}>
        <IconButton
          icon={Table2}
          className="quiet small"
          text="Data"
          label="Data of this plot, as a table"
          pressed={showsData}
          onClick={() => setShowsData(!showsData)}
        />
        <SaveAs format="CSV" onClick={() => saveTable(plot.table, plot.title, script)} />
        <SaveAs format="SVG" onClick={savePlot} />
      </Caption>
      <Drawn plot={plot} />
      {showsData && <Grid table={plot.table} />}
    </figure>
  );
});
