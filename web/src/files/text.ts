// Source files on their way from and to the user's disk.

export const LARGEST_SOURCE = 1024 * 1024;

/** Python's and Emacs's way to name a file's encoding, in one of its first two lines. */
const DECLARATION = /^((?:.*\r?\n)?[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)/;

function decodeCodePage(bytes: Uint8Array): string {
  const western = new TextDecoder("windows-1252").decode(bytes);
  try {
    return new TextDecoder(DECLARATION.exec(western)?.[2] ?? "windows-1252").decode(bytes);
  } catch {
    return western;
  }
}

/** Without a byte order mark, it shows in the zero that each ASCII character has beside it. */
function utf16In(bytes: Uint8Array): string | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const head = bytes.subarray(0, 512);
  const zeros = (side: number) => head.filter((byte, at) => at % 2 === side && byte === 0).length;
  const isHigh = (side: number) =>
    zeros(side) > Math.max(3, head.length / 8) && zeros(1 - side) === 0;
  if (isHigh(1)) return "utf-16le";
  return isHigh(0) ? "utf-16be" : null;
}

function decode(bytes: Uint8Array): string {
  // PowerShell and Notepad write UTF-16, and older editors on Windows their own code page.
  const utf16 = utf16In(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return decodeCodePage(bytes);
  }
}

export async function readSource(file: File): Promise<string> {
  if (file.size > LARGEST_SOURCE)
    throw new Error(`${file.name} is larger than 1 MiB, which is too much for the editor.`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} could not be read. Is it a file?`);
  });
  const text = decode(new Uint8Array(bytes));
  if (text.includes("\0")) throw new Error(`${file.name} is not a text file.`);
  // It is downloaded as UTF-8, whatever it was.
  return text.replace(/\r\n?/g, "\n").replace(DECLARATION, "$1utf-8");
}

export function download(name: string, contents: string | Blob, type = "text/plain"): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
