// A lesson's prose. It asks neither the server nor the store, so an exported page can draw it too.

import { ArrowUpRight, Crosshair } from "lucide-react";
import { createContext, memo, type ReactNode, use } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { type Pointer, parseTarget } from "../../course/pointers";
import { Term } from "../../widgets/Tip";
import "../../styles/prose.css";

/** What a click on a pointing link does. Without it, such a link is only its text. */
export const Follow = createContext<((pointer: Pointer, label: string) => void) | null>(null);

function Link({ href = "", children }: { href?: string; children?: ReactNode }) {
  const follow = use(Follow);
  const target = parseTarget(href);
  if (target?.kind === "term") return <Term name={target.name}>{children}</Term>;
  if (target?.kind === "web") {
    return (
      <a href={target.url} target="_blank" rel="noopener noreferrer">
        {children}
        <ArrowUpRight aria-label="opens in a new tab" role="img" />
      </a>
    );
  }
  if (!target || !follow) return children;
  const opens = target.kind === "lesson" || target.kind === "example";
  // A button cannot wrap with the text around it. The browser never follows this address.
  return (
    // biome-ignore lint/a11y/useValidAnchor: see above
    <a
      href="#"
      className={opens ? undefined : "pointer"}
      aria-description={opens ? `Opens that ${target.kind}` : "Shows it on the page"}
      onClick={(event) => {
        event.preventDefault();
        follow(target, event.currentTarget.textContent.replace("\u2060", ""));
      }}
    >
      {children}
      {!opens && (
        <span aria-hidden>
          {"\u2060"}
          <Crosshair />
        </span>
      )}
    </a>
  );
}

const Heading = ({ children }: { children?: ReactNode }) => <h4>{children}</h4>;

const BLOCKS: Components = {
  a: Link,
  img: ({ alt }) => alt,
  input: ({ checked }) => (checked ? "[x]" : "[ ]"),
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <div className="prose-table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
};
const INLINE: Components = { ...BLOCKS, p: ({ children }) => <>{children} </> };
const PLUGINS: Options["remarkPlugins"] = [[remarkGfm, { singleTilde: false }]];

/** Link decides what is safe, and no other element keeps an address. */
const asWritten = (url: string) => url;

/** With `inline`, it fits into a label or a line. HTML in the text is shown as it was typed. */
export const Markdown = memo(function Markdown(props: { text: string; inline?: boolean }) {
  const Box = props.inline ? "span" : "div";
  return (
    <Box className="prose">
      <ReactMarkdown
        components={props.inline ? INLINE : BLOCKS}
        remarkPlugins={PLUGINS}
        urlTransform={asWritten}
      >
        {props.text}
      </ReactMarkdown>
    </Box>
  );
});

export default Markdown;
