/** A tree's open paths, after some of its rows are opened or closed. */
export function withExpanded(expanded: string[], paths: string[], isOpen: boolean): string[] {
  const others = expanded.filter((path) => !paths.includes(path));
  return isOpen ? [...others, ...paths] : others;
}
