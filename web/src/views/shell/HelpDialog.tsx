import { GLOSSARY } from "../../text/glossary";
import { Modal } from "../../widgets/Modal";
import { bindingsAtHand } from "./keys";

export function HelpDialog() {
  return (
    <Modal
      title="Keys and glossary"
      description="Everything on this page comes from a real kernel that runs under QEMU."
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <section className="help" tabIndex={0} aria-label="Keys and terms">
        <dl>
          {bindingsAtHand().map(({ keys, does }) => (
            <div key={keys}>
              <dt>
                {keys.split(" ").map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{does}</dd>
            </div>
          ))}
        </dl>
        <dl>
          {Object.entries(GLOSSARY).map(([term, meaning]) => (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </section>
    </Modal>
  );
}
