// The source files of the shown machine's own build, each fetched and highlighted once.

import { useEffect, useState } from "react";
import { messageOf } from "../../api/client";
import { type SourceRow, type Token, wrapSource } from "../../layout/wrap";
import { usePage } from "../../store/store";

export interface SourceFile {
  text: string;
  lines: Token[][];
  wrapped?: { columns: number; rows: SourceRow[] };
}

const files = new Map<string, SourceFile>();

async function load(key: string, fetching: Promise<string>): Promise<void> {
  const [text, { highlight }] = await Promise.all([fetching, import("./highlight")]);
  files.set(key, { text, lines: highlight(text) });
}

/** Machines that have the same have the same sources. An edit of a comment may change only `app`. */
export function useBuildKey(): string {
  return usePage(({ status }) => `${status?.build.id} ${status?.config.app}`);
}

export function useSourceFile(path: string | null): { file?: SourceFile; problem?: string } {
  const api = usePage(({ recording }) => recording?.api);
  const key = `${useBuildKey()} ${path}`;
  const [outcome, setOutcome] = useState<{ key: string; problem?: string }>();
  useEffect(() => {
    if (!path || !api || files.has(key)) return;
    load(key, api.source(path)).then(
      () => setOutcome({ key }),
      (error) => setOutcome({ key, problem: messageOf(error) }),
    );
  }, [api, key, path]);
  return { file: files.get(key), problem: outcome?.key === key ? outcome.problem : undefined };
}

export function rowsOf(file: SourceFile, columns: number): SourceRow[] {
  if (file.wrapped?.columns !== columns)
    file.wrapped = { columns, rows: wrapSource(file.lines, columns) };
  return file.wrapped.rows;
}

export function Tokens({ tokens }: { tokens: Token[] }) {
  return tokens.map(({ text, className }, index) =>
    className ? (
      <span key={index} className={className}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
