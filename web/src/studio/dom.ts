// The page's controls. Text only ever goes in as text.

type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child): child is Node | string => Boolean(child)));
  return made;
}

export function found<Kind extends HTMLElement>(selector: string): Kind {
  return document.querySelector(selector) as Kind;
}

/** "wear/long_coat" and "longCoat" are "Long coat". */
export function titled(name: string): string {
  const words = name
    .replace(/^.*\//, "")
    .replace(/_/g, " ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const box = (className: string, ...children: Child[]) => element("div", { className }, ...children);
export const hint = (text: string) => element("p", { className: "hint" }, text);
export const button = (label: string, act: () => unknown, className = "") =>
  element("button", { className, onclick: () => void act() }, label);

export function section(title: string, open: boolean, ...children: Child[]): HTMLDetailsElement {
  return element("details", { open }, element("summary", {}, title), box("", ...children));
}

export function facts(rows: Record<string, string>): HTMLElement[] {
  return Object.entries(rows).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
}

export interface Range {
  min?: number;
  max?: number;
  step?: number;
  shown?: (value: number) => string;
}

export type Control<Value> = HTMLElement & { show(value: Value): void };

/** `change` is called as it moves, and once more with `done` when it is let go. */
export function slider(
  label: string,
  range: Range,
  change: (value: number, done: boolean) => void,
): Control<number> {
  const { min = 0, max = 1, step = 0.01, shown = (value: number) => value.toFixed(2) } = range;
  const input = element("input", {
    type: "range",
    min: `${min}`,
    max: `${max}`,
    step: `${step}`,
    ariaLabel: label,
  });
  const readout = element("output", { ariaHidden: "true" });
  const show = (value: number) => {
    input.valueAsNumber = value;
    input.ariaValueText = readout.value = shown(value);
  };
  input.oninput = input.onchange = (event) => {
    show(input.valueAsNumber);
    change(input.valueAsNumber, event.type === "change");
  };
  return Object.assign(element("label", { className: "field" }, label, input, readout), { show });
}

export function menu(
  label: string,
  values: string[],
  change: (value: string) => void,
  named = titled,
): Control<string> {
  const options = values.map((value) => element("option", { value }, named(value)));
  const select = element("select", { ariaLabel: label, onchange: () => change(select.value) }, ...options);
  const show = (value: string) => {
    select.value = value;
  };
  return Object.assign(element("label", { className: "field" }, label, select), { show });
}

export function choice<Value extends string>(
  label: string,
  values: readonly Value[],
  change: (value: Value) => void,
  named: (value: Value) => string = titled,
): Control<Value> {
  const show = (value: Value) => {
    for (const [index, each] of buttons.entries()) each.ariaPressed = `${values[index] === value}`;
  };
  const buttons = values.map((value) =>
    button(named(value), () => {
      show(value);
      change(value);
    }),
  );
  show(values[0]);
  return Object.assign(element("div", { className: "row", role: "group", ariaLabel: label }, ...buttons), {
    show,
  });
}

export function toggle(label: string, checked: boolean, change: (on: boolean) => void): HTMLElement {
  const input = element("input", { type: "checkbox", checked, onchange: () => change(input.checked) });
  return element("label", { className: "check" }, input, label);
}

export function filePicker(
  label: string,
  options: Partial<HTMLInputElement>,
  picked: (files: File[]) => unknown,
): DocumentFragment {
  const input = element("input", { type: "file", hidden: true, ariaLabel: `${label}: files`, ...options });
  input.onchange = () => {
    if (input.files?.length) picked([...input.files]);
    input.value = "";
  };
  const both = new DocumentFragment();
  both.append(
    button(label, () => input.click()),
    input,
  );
  return both;
}

export function download(data: BlobPart, name: string): void {
  const href = URL.createObjectURL(new Blob([data]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function isTyping(event: KeyboardEvent): boolean {
  return event.target instanceof HTMLElement && event.target.matches("input[type=text], select");
}
