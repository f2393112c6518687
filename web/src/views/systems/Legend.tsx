import { type Tone, toned } from "./tones";

/** With `dirty`, it also explains the sign in a cell's corner. */
export function Legend({ tones, dirty }: { tones: Record<string, Tone>; dirty?: boolean }) {
  return (
    <p className="tone-key">
      {Object.entries(tones).map(([name, tone]) => (
        <span key={name}>
          <i {...toned(tone)} /> {name}
        </span>
      ))}
      {dirty && (
        <span>
          <b className="dirty-sign">D</b> dirty
        </span>
      )}
    </p>
  );
}
