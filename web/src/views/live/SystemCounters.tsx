import type { Kernel } from "../../kernel/kernel";
import { systemsOf } from "../../kernel/systems/systems";
import { countersOf, systemTitle } from "../../text/systems";

/** What the machine's systems have counted so far. */
export function SystemCounters({ kernel }: { kernel: Kernel }) {
  const systems = systemsOf(kernel);
  if (systems.length === 0) return null;
  return (
    <div className="live-systems">
      {systems.map((system) => (
        <section key={system} className="panel" aria-label={systemTitle(kernel, system)}>
          <h3>{systemTitle(kernel, system)}</h3>
          <ul className="system-counters">
            {countersOf(kernel, system).map(({ name, figure, about }) => (
              <li key={name} title={about}>
                {name} <b>{figure}</b>
              </li>
            ))}
          </ul>
        </section>
      ))}
    </div>
  );
}
