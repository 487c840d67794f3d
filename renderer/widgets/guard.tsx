import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { messageOf } from "retick";
import { Button } from "./button.tsx";
import { Empty } from "./empty.tsx";

/** Keeps a panel's fault in the panel. What a worker sends may be anything, since it runs a stranger's code. */
export class Guard extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: messageOf(error) };
  }

  /** The fault may have been that of a run which has since been closed, so new children get a new try. */
  override componentDidUpdate(props: { children: ReactNode }, state: { message?: string }): void {
    if (state.message !== undefined && props.children !== this.props.children)
      this.setState({ message: undefined });
  }

  override render(): ReactNode {
    if (this.state.message === undefined) return this.props.children;
    const retry = (
      <Button tone="outline" onClick={() => this.setState({ message: undefined })}>
        Try again
      </Button>
    );
    return (
      <Empty icon={TriangleAlert} tone="error" title="This panel cannot be shown" actions={retry}>
        {this.state.message}
      </Empty>
    );
  }
}
