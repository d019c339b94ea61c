// What the checked modules use of keys.js, which is joined ahead of them.

declare function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag];

declare function setMarkup(node: HTMLElement, markup: string): void;

declare class Keys {
  presses: Map<string, { press: () => void; repeats: boolean }>;
  intercept?: (event: KeyboardEvent) => boolean;
}
