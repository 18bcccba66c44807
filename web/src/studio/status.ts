// Tells the user what is going on, and what went wrong.
import { button, element, found } from "./dom";

const labels: string[] = [];
let fading = 0;

export function notify(text: string, bad = false): void {
  const notice = found("#notice");
  notice.className = bad ? "bad" : "";
  notice.replaceChildren(
    element("span", {}, text),
    button("Close", () => notice.replaceChildren()),
  );
  clearTimeout(fading);
  fading = window.setTimeout(() => notice.replaceChildren(), bad ? 20_000 : 5000);
}

/** Shows the label while the work runs. A failure becomes a message, and gives undefined. */
export async function attempt<Value>(label: string, work: () => Promise<Value>): Promise<Value | undefined> {
  const show = () => found("#busy").replaceChildren(labels.length ? `${labels.at(-1)}…` : "");
  labels.push(label);
  show();
  try {
    return await work();
  } catch (error) {
    notify(error instanceof Error ? error.message : String(error), true);
    return undefined;
  } finally {
    labels.splice(labels.indexOf(label), 1);
    show();
  }
}
