import { Component, type ReactNode } from "react";

/** Keeps the controls alive if a state cannot be drawn, and tries again at the next position. */
export class Guard extends Component<{ resetOn: unknown; children: ReactNode }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override componentDidUpdate(before: { resetOn: unknown }) {
    if (this.state.error && before.resetOn !== this.props.resetOn) this.setState({ error: null });
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <p className="empty" role="alert">
        This state could not be drawn ({this.state.error.message}). Step away from it, or reload the
        page: the machine is unharmed.
      </p>
    );
  }
}
