// Sends the microphone, or a recording as it plays, to be mouthed by the player.
import type { Connection } from "./connection";

const RATE = 16_000; // Hz

export class Voice {
  private context?: AudioContext;
  private stream?: MediaStream;

  constructor(
    private readonly connection: Connection,
    private readonly changed: (listening: boolean) => void,
  ) {}

  get listening(): boolean {
    return Boolean(this.stream);
  }

  async listen(): Promise<void> {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    const [context, tap] = await this.open();
    context.createMediaStreamSource(stream).connect(tap);
    this.stream = stream;
    this.changed(true);
  }

  async play(file: File): Promise<void> {
    const [context, tap] = await this.open();
    const buffer = await context.decodeAudioData(await file.arrayBuffer()).catch(() => {
      throw new Error(`${file.name} is no sound that this browser can play.`);
    });
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(tap);
    source.connect(context.destination);
    source.onended = () => void (this.context === context && this.stop());
    source.start();
  }

  stop(): void {
    for (const track of this.stream?.getTracks() ?? []) track.stop();
    this.context?.close();
    this.context = this.stream = undefined;
    this.changed(false);
  }

  private async open(): Promise<[AudioContext, AudioWorkletNode]> {
    this.stop();
    // Firefox takes a microphone only at the device's own rate.
    const context = new AudioContext(/Firefox/.test(navigator.userAgent) ? {} : { sampleRate: RATE });
    this.context = context;
    await context.audioWorklet.addModule("microphone.js");
    const tap = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0 });
    this.connection.send({ do: "listen", rate: context.sampleRate });
    tap.port.onmessage = ({ data }) => this.connection.send(data);
    return [context, tap];
  }
}
