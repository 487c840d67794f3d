// Bitmap fonts and some atlases are XML files of elements and attributes, and the sandbox has no parser for them.
import { PageObject } from "./element.ts";

const TOKEN =
  /<!--.*?-->|<!\[CDATA\[(.*?)\]\]>|<[?!][^>]*>|<(\/?)([^\s/>]+)((?:"[^"]*"|'[^']*'|[^>"'])*)>|([^<]+)/gs;
const ATTRIBUTE = /([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

const unescaped = (text: string): string =>
  text.replace(/&(?:#(x?[\da-f]+)|(\w+));/gi, (whole, code?: string, name = "") =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? whole),
  );

class XmlElement extends PageObject {
  readonly tagName: string;
  readonly attributes: Record<string, { value: string }> = {};
  readonly children: XmlElement[] = [];
  textContent = "";

  constructor(tagName: string, attributes = "") {
    super();
    this.tagName = tagName;
    for (const [, name, double, single] of attributes.matchAll(ATTRIBUTE))
      this.attributes[name] = { value: unescaped(double ?? single) };
  }

  get documentElement(): XmlElement | undefined {
    return this.children[0];
  }

  getAttribute(name: string): string | null {
    return this.attributes[name]?.value ?? null;
  }

  getElementsByTagName(name: string): XmlElement[] {
    return this.children.flatMap((child) => [
      ...(child.tagName === name ? [child] : []),
      ...child.getElementsByTagName(name),
    ]);
  }
}

export class StandInDomParser {
  parseFromString(source: string): XmlElement {
    const open = [new XmlElement("#document")];
    for (const [, data, slash, name, attributes, text] of source.matchAll(TOKEN)) {
      if (slash && open.length > 1) open.pop();
      else if (name && !slash) {
        const element = new XmlElement(name, attributes);
        open.at(-1)!.children.push(element);
        if (!attributes.endsWith("/")) open.push(element);
      } else if (data ?? text?.trim())
        for (const element of open) element.textContent += data ?? unescaped(text);
    }
    return open[0];
  }
}
