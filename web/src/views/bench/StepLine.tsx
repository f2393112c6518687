import type { Scene } from "../../store/scene";
import { storyOf } from "../../text/story";
import { Message } from "../../widgets/Message";

/** What is left of the step's pane beside a script. */
export function StepLine({ scene }: { scene: Scene }) {
  const { title, caption } = storyOf(scene, false);
  return (
    <p className="step-line" title={caption}>
      <strong data-testid="title">{title}</strong> <Message text={caption} />
    </p>
  );
}
