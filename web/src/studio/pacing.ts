// Keeps a slow GPU, or one in software, from taking the whole machine.
import type { WebGLRenderer } from "three";

const [SLOW, SETTLED, ROUGH] = [120, 400, 0.5]; // ms for a frame; ms with none wanted; share of the resolution
const LONGEST_REST = 600; // ms

/** Where frames are slow, a moving picture is drawn roughly and with rests, and a still one sharply. */
export class Pacing {
  private readonly gl: WebGL2RenderingContext;
  private fence: WebGLSync | null = null;
  private began = 0;
  private restUntil = 0;
  private lastWanted = 0;
  private slowFrames = 0;
  private rough = false;

  constructor(private readonly renderer: WebGLRenderer) {
    this.gl = renderer.getContext() as WebGL2RenderingContext;
  }

  /** Calls `draw` if a frame is wanted and may be drawn now. */
  offer(wanted: boolean, draw: () => void): void {
    const [gl, now] = [this.gl, performance.now()];
    if (wanted) this.lastWanted = now;
    const slow = this.slowFrames > 1;
    if (this.fence && gl.getSyncParameter(this.fence, gl.SYNC_STATUS) !== gl.UNSIGNALED) {
      if (!this.rough) this.slowFrames = now - this.began > SLOW ? this.slowFrames + 1 : 0;
      this.restUntil = slow ? now + Math.min(2 * (now - this.began), LONGEST_REST) : 0;
      gl.deleteSync(this.fence);
      this.fence = null;
    }
    const behind = this.fence && (slow || now - this.began > SLOW);
    const sharpening = this.rough && now - this.lastWanted > SETTLED;
    if (behind || !(sharpening || (wanted && now >= this.restUntil))) return;
    this.rough = slow && !sharpening;
    const ratio = Math.min(devicePixelRatio, 2) * (this.rough ? ROUGH : 1);
    if (ratio !== this.renderer.getPixelRatio()) this.renderer.setPixelRatio(ratio);
    draw();
    if (!this.fence) [this.fence, this.began] = [gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0), now];
  }
}
