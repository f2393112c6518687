// The names that pagewalk.h declares, read from its text so that they always suit the build.

export interface HeaderName {
  label: string;
  kind: "function" | "hook" | "type" | "constant";
  /** What comes before the name: a function's result, or `#define`. */
  before: string;
  /** Null for what is not called. */
  parameters: string[] | null;
  /** What follows: a constant's value. */
  after: string;
  doc: string;
}

/** What follows this heading is not meant for applications. */
const PRIVATE = /^\/\/ -+ How /m;
const FUNCTION = /^((?:\w+\*? |#define )+)(\w+)\((.*?)\)/;
const CONSTANT = /^(#define )(\w+)( .*)/;
const TYPE = /^(typedef \w+ |struct )(\w+)(?:;| \{)/;

function declaredIn(code: string, doc: string): HeaderName | null {
  const [, result, name, list] = FUNCTION.exec(code) ?? [];
  if (result && name) {
    const kind = /^typedef/.test(result) ? "type" : /^app_/.test(name) ? "hook" : "function";
    const parameters = list && list !== "void" ? list.split(", ") : [];
    return { label: name, kind, before: result, parameters, after: "", doc };
  }
  const [, before, label, after = ""] = CONSTANT.exec(code) ?? TYPE.exec(code) ?? [];
  if (!before || !label) return null;
  return { label, kind: after ? "constant" : "type", before, parameters: null, after, doc };
}

/** A comment above a paragraph is about all of it, and one behind a declaration about that one. */
export function namesInHeader(header: string): HeaderName[] {
  const [open = ""] = header.split(PRIVATE);
  return open.split("\n\n").flatMap((paragraph) => {
    const lines = paragraph.split("\n").map((line) => line.split(/ *\/\/ ?/));
    const about = lines.flatMap(([code, comment]) => (code || !comment ? [] : [comment.trim()]));
    return lines.flatMap(([code = "", remark]) => {
      const own = remark ? [`${remark.charAt(0).toUpperCase()}${remark.slice(1)}.`] : [];
      return declaredIn(code, [...about, ...own].join(" ")) ?? [];
    });
  });
}

/** The functions of the C library, which the header's first comment lists in indented lines. */
export function libraryNamesIn(header: string): string[] {
  const [opening = ""] = header.split("#pragma once");
  return [...opening.matchAll(/^\/\/ {3}(\w+(?: \w+)*)/gm)].flatMap(([, names = ""]) =>
    names.split(" "),
  );
}
