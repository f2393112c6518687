/** A message of the server's, which puts what was typed between backticks. */
export function Message({ text }: { text: string }) {
  return text
    .split(/`([^`]+)`/)
    .map((piece, index) => (index % 2 ? <code key={`${index} ${piece}`}>{piece}</code> : piece));
}
