// An audio worklet that hands on what it hears as 16-bit samples.
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, kind: unknown): void;

const CHUNK = 512;

class Tap extends AudioWorkletProcessor {
  private samples: number[] = [];

  process([[channel = []]]: Float32Array[][] | number[][][]): boolean {
    for (const sample of channel) this.samples.push(Math.max(-1, Math.min(1, sample)) * 32767);
    if (this.samples.length >= CHUNK) this.port.postMessage(Int16Array.from(this.samples.splice(0)));
    return true;
  }
}

registerProcessor("tap", Tap);
