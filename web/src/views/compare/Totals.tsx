import type { Comparison } from "../../api/types";
import type { Pair } from "../../store/comparison";
import { formatCount } from "../../text/format";
import { COUNTS, SIDES } from "./counts";

export function Totals({ comparison, letters }: { comparison: Comparison; letters: Pair<string> }) {
  const { tallies } = comparison;
  return (
    <section className="panel totals" aria-label="Totals">
      <h3>
        In total <span className="muted">for the calls that ended</span>
      </h3>
      <dl>
        {COUNTS.map(({ key, name, about }) => (
          <div key={key} title={about} data-count={key}>
            <dt>{name}</dt>
            {SIDES.map((side) => (
              <dd key={side} className={`side-${side}`}>
                <span className="letter">{letters[side]}</span>
                <span className="meter">
                  <span
                    style={{
                      width: `${(100 * tallies[side][key]) / Math.max(1, tallies[0][key], tallies[1][key])}%`,
                    }}
                  />
                </span>
                <b>{formatCount(tallies[side][key])}</b>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </section>
  );
}
