import { useSyncExternalStore, type ReactNode } from "react";
import { Button, type ButtonProps } from "../widgets/button.tsx";
import { describeKeys } from "./keys.ts";
import { COMMANDS, isEnabled, runCommand, subscribeToCommands, type CommandId } from "./registry.ts";

interface CommandButtonProps extends ButtonProps {
  id: CommandId;
  withText?: boolean;
}

export function CommandButton({ id, withText, children, ...rest }: CommandButtonProps): ReactNode {
  const { icon, keys, checked } = COMMANDS[id];
  const label = rest.label ?? COMMANDS[id].label;
  const enabled = useSyncExternalStore(subscribeToCommands, () => isEnabled(id));
  const pressed = useSyncExternalStore(subscribeToCommands, () => checked?.());
  return (
    <Button
      icon={icon}
      label={withText ? undefined : label}
      title={keys ? `${label} (${describeKeys(keys)})` : label}
      disabled={!enabled}
      aria-pressed={pressed}
      onClick={() => runCommand(id)}
      {...rest}
    >
      {withText ? label : children}
    </Button>
  );
}

export function Shortcut({ id, decorative }: { id: CommandId; decorative?: boolean }): ReactNode {
  const { keys } = COMMANDS[id];
  return keys && <kbd aria-hidden={decorative}>{describeKeys(keys)}</kbd>;
}
