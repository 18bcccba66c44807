// Reads a look record. docs/looks.md has the layout.
import tables from "./tables.json" with { type: "json" };

const [VERSION, MOST_BYTES, FACE_SLIDERS, LONGEST_TEXT] = [1, 160, 20, 16];
const SLOTS = ["hair", "hat", "face", "top_inner", "top_outer", "hands", "legs", "feet", "back", "accessory"];

export interface Worn {
  slot: string;
  /** Such as `wear/tee`. A mod's, or one from a later release, is `#` and its number. */
  item: string;
  /** Names in `PALETTE`, the main colour first. */
  tints: string[];
  pattern: string;
  wet: number;
  dirt: number;
  burnt: number;
  decal: string;
  text: string;
}

export interface Look {
  body: Record<"height" | "feminine" | "weight" | "muscle" | "proportions" | "age", number> & {
    ancestry: number[];
    face: number[];
  };
  colouring: Record<"tone" | "undertone" | "stubble" | "brows", number> & { eyes: string; hair: string };
  outfit: Worn[];
}

/** sRGB in hex, by name. */
export const PALETTE: Readonly<Record<string, string>> = tables.palette;

/** From its bytes, or those in hex. It throws on anything that is not a look. */
export function decodeLook(record: Uint8Array | string): Look {
  const bits = new Bits(bytesOf(record));
  const version = bits.take(8);
  if (version !== VERSION)
    throw new Error(`not a look: it is version ${version}, and this release reads ${VERSION}`);
  const height = (1400 + bits.take(10, 700)) / 1000;
  const [feminine, weight, muscle, proportions, age, ...ancestry] = bits.shares(8, 10, 1000);
  const face = Array.from({ length: FACE_SLIDERS }, () => (bits.take(8, 200) - 100) / 100);
  const [tone, undertone, stubble, brows] = bits.shares(4, 10, 1000);
  const colouring = {
    tone,
    undertone,
    stubble,
    brows,
    eyes: bits.name("eyes", 4),
    hair: bits.name("colours", 7),
  };
  const outfit = Array.from({ length: bits.take(4) }, () => readWorn(bits));
  bits.finish();
  return { body: { height, feminine, weight, muscle, proportions, age, ancestry, face }, colouring, outfit };
}

/** What a district knows an outfit by. */
export async function lookHash(record: Uint8Array | string): Promise<string> {
  const digest = new Uint8Array(
    await crypto.subtle.digest("SHA-256", Uint8Array.from(bytesOf(record))),
    0,
    16,
  );
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function readWorn(bits: Bits): Worn {
  const [slot, width] = [SLOTS[bits.take(4, SLOTS.length - 1)], bits.take(1) ? 40 : 8];
  const number = bits.take(width);
  const own = width === 8 ? tables.wire.items[number] : undefined;
  const item = own ? `wear/${own}` : `#${number.toString(16).padStart(width / 4, "0")}`;
  const tints = Array.from({ length: bits.take(2) }, () => bits.name("colours", 7));
  const pattern = bits.name("patterns", 6);
  const [wet, dirt, burnt] = bits.shares(3, 5 * bits.take(1), 20);
  const lettered = bits.take(Number(slot.startsWith("top_")));
  const decal = bits.name("decals", 6 * lettered);
  const text = String.fromCharCode(
    ...Array.from({ length: bits.take(5 * lettered, LONGEST_TEXT) }, () => bits.take(7, 126, 32)),
  );
  return { slot, item, tints, pattern, wet, dirt, burnt, decal, text };
}

function bytesOf(record: Uint8Array | string): Uint8Array {
  if (typeof record !== "string") return record;
  if (!/^([0-9a-f]{2})*$/i.test(record)) throw new Error("not a look: it is not in hex");
  return Uint8Array.from(record.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

class Bits {
  private at = 0;

  constructor(private readonly bytes: Uint8Array) {
    if (bytes.length > MOST_BYTES) throw new Error(`not a look: it has over ${MOST_BYTES} bytes`);
  }

  take(count: number, most = Infinity, least = 0): number {
    if (this.at + count > 8 * this.bytes.length) throw new Error("not a look: it is cut short");
    let value = 0;
    for (const end = this.at + count; this.at < end; this.at++)
      value = 2 * value + ((this.bytes[this.at >> 3] >> (7 - (this.at % 8))) & 1);
    if (value > most || value < least) throw new Error("not a look: a value is out of its range");
    return value;
  }

  shares(length: number, count: number, steps: number): number[] {
    return Array.from({ length }, () => this.take(count, steps) / steps);
  }

  /** One that a later release has added is the first. */
  name(kind: keyof typeof tables.wire, count: number): string {
    return tables.wire[kind][this.take(count)] ?? tables.wire[kind][0];
  }

  finish(): void {
    const left = 8 * this.bytes.length - this.at;
    if (left >= 8 || this.take(left)) throw new Error("not a look: there is more after its end");
  }
}
