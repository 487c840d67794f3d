export const doNothing = (): undefined => undefined;

/** The size of the page of a run that never had one. */
export const PAGE_SIZE = { width: 1024, height: 768 };

/** What stands for an object of the page. The shown state marks it as it does the real one. */
export class PageObject {}

/** Any element. It takes what a game does to it, and nothing comes of that. */
export class StandInElement extends PageObject {
  readonly nodeType = 1;
  readonly style: Record<string, unknown> = { setProperty: doNothing, removeProperty: doNothing };
  readonly dataset: Record<string, string> = {};
  readonly classList = { add: doNothing, remove: doNothing, toggle: doNothing, contains: () => false };

  getBoundingClientRect(): object {
    const { width, height } = "width" in this && "height" in this ? this : PAGE_SIZE;
    return { x: 0, y: 0, left: 0, top: 0, right: width, bottom: height, width, height };
  }

  appendChild<Child>(child: Child): Child {
    return child;
  }

  querySelector(): StandInElement {
    return new StandInElement();
  }

  querySelectorAll(): StandInElement[] {
    return [];
  }
}

const EMPTY_METHODS =
  "addEventListener removeEventListener dispatchEvent setAttribute removeAttribute removeChild insertBefore append " +
  "remove focus blur click load pause";
for (const name of EMPTY_METHODS.split(" ")) Reflect.set(StandInElement.prototype, name, doNothing);

/** An image has a size and the name of an asset. Its pixels are decoded only for the picture. */
export class StandInImage extends StandInElement {
  width: number;
  height: number;
  asset: string | undefined;

  constructor(width = 0, height = 0, asset?: string) {
    super();
    this.width = width;
    this.height = height;
    this.asset = asset;
  }
}
