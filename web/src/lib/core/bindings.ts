// Written by tools/build_web_core.py. The Python classes of these names say what each field is.
import type { Vec } from "../maths.js";
import * as field from "./fields.js";
import { exported } from "./instance.js";

export const SoleRow = field.rowOf(48, {
  depth: field.number("f64", 0),
  heel: field.number("f64", 8),
  ball: field.number("f64", 16),
  edge: field.number("f64", 24),
  middle: field.number("f64", 32),
  halfWidth: field.number("f64", 40),
});
export interface SoleRow extends InstanceType<typeof SoleRow> {}

export const SegmentRow = field.rowOf(160, {
  mass: field.number("f64", 0),
  centre: field.vector("f32", 8),
  inverseInertia: field.vector("f32", 20),
  anchor: field.vector("f32", 32),
  middle: field.vector("f32", 44),
  halfAxes: field.numbers("f32", 9, 56),
  radius: field.number("f64", 96),
  hinge: field.vector("f32", 104),
  stiffness: field.number("f64", 120),
  strength: field.number("f64", 128),
  dampingTime: field.number("f64", 136),
  frequencySquared: field.number("f64", 144),
  group: field.long(152),
});
export interface SegmentRow extends InstanceType<typeof SegmentRow> {}

export const RigRow = field.rowOf(3704, {
  size: field.number("f64", 0),
  slowness: field.number("f64", 8),
  mass: field.number("f64", 16),
  centreHeight: field.number("f64", 24),
  lever: field.number("f64", 32),
  risingPace: field.number("f64", 40),
  rollsOver: field.flag(48),
  footRoll: field.number("f64", 56),
  offsets: field.numbers("f64", 66, 64),
  thigh: field.number("f64", 592),
  shin: field.number("f64", 600),
  sole: field.row(SoleRow, 608),
  armSpread: field.number("f64", 656),
  segments: field.rows(SegmentRow, 16, 664),
});
export interface RigRow extends InstanceType<typeof RigRow> {}

export const RideRow = field.rowOf(112, {
  vehicle: field.long(0),
  nearest: field.long(8),
  gap: field.number("f64", 16),
  yaw: field.number("f64", 24),
  pivot: field.vector("f64", 32),
  velocity: field.vector("f64", 56),
  turnRate: field.number("f64", 80),
  felt: field.vector("f64", 88),
});
export interface RideRow extends InstanceType<typeof RideRow> {}

export const PlacementRow = field.rowOf(56, {
  origin: field.vector("f64", 0),
  rotation: field.rotation("f64", 24),
});
export interface PlacementRow extends InstanceType<typeof PlacementRow> {}

export const OutlookRow = field.rowOf(152, {
  moved: field.flag(0),
  inWorld: field.row(PlacementRow, 8),
  onDeck: field.row(PlacementRow, 64),
  firstTop: field.long(120),
  lastTop: field.long(128),
  unwary: field.flag(136),
  bridged: field.flag(137),
  bridge: field.number("f64", 144),
});
export interface OutlookRow extends InstanceType<typeof OutlookRow> {}

export const PoseRow = field.rowOf(420, {
  hips: field.vector("f32", 0),
  rotations: field.numbers("f32", 88, 12),
  loose: field.numbers("f32", 12, 364),
  grips: field.numbers("f32", 2, 412),
});
export interface PoseRow extends InstanceType<typeof PoseRow> {}

export const IntentRow = field.rowOf(128, {
  wantedVelocity: field.vector("f64", 0),
  wantedHeading: field.number("f64", 24),
  eagerness: field.number("f64", 32),
  position: field.vector("f64", 40),
  velocity: field.vector("f64", 64),
  acceleration: field.vector("f64", 88),
  heading: field.number("f64", 112),
  turnRate: field.number("f64", 120),
});
export interface IntentRow extends InstanceType<typeof IntentRow> {}

export const ScriptRow = field.rowOf(280, {
  active: field.flag(0),
  begun: field.flag(1),
  paused: field.flag(2),
  loop: field.flag(3),
  first: field.long(8),
  last: field.long(16),
  haste: field.number("f64", 24),
  heading: field.number("f64", 32),
  frame: field.number("f64", 40),
  weight: field.number("f64", 48),
  shown: field.numbers("f32", 56, 56),
});
export interface ScriptRow extends InstanceType<typeof ScriptRow> {}

export const IdleRow = field.rowOf(112, {
  lively: field.flag(0),
  disturbed: field.flag(1),
  habits: field.long(8),
  askedPose: field.long(16),
  dice: field.long(24),
  rested: field.number("f64", 32),
  shiftAt: field.number("f64", 40),
  poseAt: field.number("f64", 48),
  tempo: field.number("f64", 56),
  leg: field.number("f64", 64),
  shift: field.numbers("f64", 2, 72),
  wantedPose: field.long(88),
  pose: field.long(96),
  weight: field.number("f64", 104),
});
export interface IdleRow extends InstanceType<typeof IdleRow> {}

export const VerbRow = field.rowOf(304, {
  active: field.flag(0),
  state: field.long(8),
  steering: field.flag(16),
  velocity: field.vector("f64", 24),
  heading: field.number("f64", 48),
  squat: field.number("f64", 56),
  bow: field.number("f64", 64),
  swing: field.number("f64", 72),
  feetAhead: field.number("f64", 80),
  rooted: field.number("f64", 88),
  seated: field.number("f64", 96),
  seat: field.vector("f64", 104),
  reach: field.number("f64", 128),
  mark: field.vector("f64", 232),
  aims: field.numbers("f64", 2, 256),
  lifts: field.numbers("u8", 2, 272),
  thrust: field.number("f64", 280),
  hurry: field.number("f64", 288),
  air: field.number("f64", 296),
});
export interface VerbRow extends InstanceType<typeof VerbRow> {}

export const FootRow = field.rowOf(400, {
  animatedAnkle: field.vector("f64", 0),
  animatedRotation: field.rotation("f64", 24),
  animatedReach: field.number("f64", 56),
  kneeAxis: field.vector("f64", 64),
  landing: field.vector("f64", 88),
  contact: field.flag(112),
  until: field.number("f64", 120),
  planted: field.flag(128),
  clock: field.number("f64", 136),
  progress: field.number("f64", 144),
  support: field.number("f64", 152),
  offset: field.vector("f64", 160),
  liftOffset: field.vector("f64", 184),
  twist: field.number("f64", 208),
  foothold: field.vector("f64", 216),
  floor: field.vector("f64", 240),
  liftFloor: field.vector("f64", 264),
  landingFloor: field.number("f64", 288),
  ankle: field.vector("f64", 296),
  rotation: field.rotation("f64", 320),
  velocity: field.vector("f64", 352),
  misplaced: field.vector("f64", 376),
});
export interface FootRow extends InstanceType<typeof FootRow> {}

export const AnimationRow = field.rowOf(3464, {
  intent: field.row(IntentRow, 0),
  wishes: field.numbers("f32", 8, 128),
  taste: field.long(160),
  whole: field.row(ScriptRow, 208),
  upper: field.row(ScriptRow, 488),
  finished: field.flag(768),
  frame: field.number("f64", 776),
  shove: field.vector("f64", 784),
  grade: field.number("f64", 808),
  searchIn: field.long(816),
  pace: field.number("f64", 824),
  hurry: field.number("f64", 832),
  haste: field.number("f64", 840),
  soreness: field.numbers("f64", 2, 848),
  gait: field.numbers("f64", 14, 864),
  manner: field.numbers("f64", 14, 976),
  idle: field.row(IdleRow, 1088),
  verb: field.row(VerbRow, 1200),
  position: field.vector("f64", 1504),
  heading: field.number("f64", 1528),
  velocity: field.vector("f64", 1536),
  acceleration: field.vector("f64", 1560),
  rise: field.numbers("f64", 2, 1584),
  turnGaps: field.numbers("f32", 132, 1600),
  hipsGap: field.numbers("f64", 6, 2128),
  velocityGap: field.numbers("f64", 6, 2176),
  turnRateGap: field.numbers("f64", 2, 2224),
  feet: field.rows(FootRow, 2, 2240),
  pose: field.row(PoseRow, 3040),
});
export interface AnimationRow extends InstanceType<typeof AnimationRow> {}

export const PartRow = field.rowOf(184, {
  position: field.vector("f32", 0),
  rotation: field.rotation("f32", 12),
  centre: field.vector("f32", 28),
  velocity: field.vector("f32", 40),
  spin: field.vector("f32", 52),
  local: field.rotation("f32", 64),
  localSpin: field.vector("f32", 80),
  posed: field.rotation("f32", 92),
  posedSpin: field.vector("f32", 108),
  goal: field.rotation("f32", 120),
  goalSpin: field.vector("f32", 136),
  correction: field.vector("f32", 148),
  torque: field.vector("f32", 160),
  firmness: field.number("f64", 176),
});
export interface PartRow extends InstanceType<typeof PartRow> {}

export const LurchRow = field.rowOf(80, {
  shove: field.vector("f64", 0),
  lean: field.vector("f64", 24),
  time: field.number("f64", 48),
  bow: field.number("f64", 56),
  turn: field.number("f64", 64),
  width: field.number("f64", 72),
});
export interface LurchRow extends InstanceType<typeof LurchRow> {}

export const SettlingRow = field.rowOf(24, {
  gesture: field.long(0),
  turn: field.number("f64", 8),
  share: field.number("f64", 16),
});
export interface SettlingRow extends InstanceType<typeof SettlingRow> {}

export const TrackingRow = field.rowOf(264, {
  urges: field.numbers("f64", 2, 0),
  shifts: field.numbers("f64", 6, 16),
  rolling: field.numbers("f64", 12, 64),
  bends: field.numbers("f64", 2, 160),
  folding: field.numbers("f64", 2, 176),
  ownSteps: field.numbers("f64", 2, 192),
  gathering: field.number("f64", 208),
  early: field.number("f64", 216),
  bracing: field.number("f64", 224),
  riseRate: field.number("f64", 232),
  expectedVelocity: field.vector("f64", 240),
});
export interface TrackingRow extends InstanceType<typeof TrackingRow> {}

export const RisingRow = field.rowOf(800, {
  clip: field.long(0),
  frame: field.number("f64", 8),
  heading: field.number("f64", 16),
  time: field.number("f64", 24),
  blendTime: field.number("f64", 32),
  blended: field.number("f64", 40),
  rate: field.number("f64", 48),
  turning: field.number("f64", 56),
  thwarted: field.long(64),
  failures: field.long(72),
  steering: field.number("f64", 80),
  delay: field.number("f64", 88),
  start: field.numbers("f64", 88, 96),
});
export interface RisingRow extends InstanceType<typeof RisingRow> {}

export const ReflexRow = field.rowOf(64, {
  off: field.flag(0),
  delay: field.number("f64", 8),
  clock: field.number("f64", 16),
  weight: field.number("f64", 24),
  hold: field.number("f64", 32),
  way: field.number("f64", 40),
  quirks: field.numbers("f64", 2, 48),
});
export interface ReflexRow extends InstanceType<typeof ReflexRow> {}

export const TemperamentRow = field.rowOf(32, {
  strength: field.number("f64", 0),
  alertness: field.number("f64", 8),
  will: field.number("f64", 16),
  dizziness: field.number("f64", 24),
});
export interface TemperamentRow extends InstanceType<typeof TemperamentRow> {}

export const WoundRow = field.rowOf(72, {
  armour: field.number("f64", 0),
  damage: field.number("f64", 8),
  shock: field.number("f64", 16),
  weakness: field.number("f64", 24),
  ache: field.number("f64", 32),
  segment: field.long(40),
  point: field.vector("f64", 48),
});
export interface WoundRow extends InstanceType<typeof WoundRow> {}

export const InjuriesRow = field.rowOf(600, {
  any: field.flag(0),
  wounds: field.rows(WoundRow, 8, 8),
  stun: field.number("f64", 584),
  senseless: field.flag(592),
  floored: field.flag(593),
  lost: field.numbers("u8", 4, 594),
});
export interface InjuriesRow extends InstanceType<typeof InjuriesRow> {}

export const GripRow = field.rowOf(112, {
  holding: field.flag(0),
  side: field.long(8),
  carried: field.flag(16),
  point: field.vector("f64", 24),
  further: field.vector("f64", 48),
  hollow: field.vector("f64", 72),
  firstRail: field.long(96),
  lastRail: field.long(104),
});
export interface GripRow extends InstanceType<typeof GripRow> {}

export const ControlRow = field.rowOf(6576, {
  mode: field.long(0),
  clock: field.number("f64", 8),
  parts: field.rows(PartRow, 16, 16),
  centre: field.vector("f64", 2960),
  velocity: field.vector("f64", 2984),
  floor: field.number("f64", 3008),
  slope: field.vector("f64", 3016),
  touching: field.numbers("u8", 2, 3040),
  gaps: field.numbers("f64", 4, 3048),
  slips: field.numbers("f64", 2, 3080),
  footing: field.numbers("f64", 2, 3096),
  load: field.number("f64", 3112),
  upset: field.number("f64", 3120),
  stray: field.vector("f64", 3128),
  toppling: field.vector("f64", 3152),
  leeway: field.number("f64", 3176),
  alarm: field.number("f64", 3184),
  stumbling: field.flag(3192),
  lurch: field.row(LurchRow, 3200),
  settling: field.row(SettlingRow, 3280),
  calm: field.number("f64", 3304),
  decided: field.numbers("f32", 38, 3312),
  actions: field.numbers("f32", 38, 3464),
  tracking: field.row(TrackingRow, 3616),
  rising: field.row(RisingRow, 3880),
  reflexes: field.rows(ReflexRow, 13, 4680),
  temperament: field.row(TemperamentRow, 5512),
  lapse: field.number("f64", 5544),
  reeling: field.number("f64", 5552),
  draining: field.number("f64", 5560),
  crawling: field.flag(5568),
  wits: field.number("f64", 5576),
  habit: field.number("f64", 5584),
  dice: field.long(5592),
  startled: field.number("f64", 5600),
  chill: field.number("f64", 5608),
  fright: field.number("f64", 5616),
  blow: field.vector("f64", 5624),
  wall: field.vector("f64", 5648),
  bystander: field.vector("f64", 5672),
  bystanderGirth: field.number("f64", 5696),
  wary: field.number("f64", 5704),
  landed: field.number("f64", 5712),
  injuries: field.row(InjuriesRow, 5720),
  grip: field.row(GripRow, 6320),
  burden: field.vector("f64", 6432),
  recoil: field.vector("f64", 6456),
  afloat: field.flag(6480),
  riding: field.flag(6481),
  braced: field.flag(6482),
  felt: field.vector("f64", 6488),
  tone: field.number("f64", 6512),
  assistForce: field.vector("f64", 6520),
  assistTorque: field.vector("f64", 6544),
  events: field.long(6568),
});
export interface ControlRow extends InstanceType<typeof ControlRow> {}

export const ActorRow = field.rowOf(16968, {
  id: field.number("u32", 0),
  live: field.flag(4),
  limpCreature: field.flag(5),
  tier: field.number("i8", 6),
  pin: field.number("i8", 7),
  kinematic: field.flag(8),
  physical: field.flag(9),
  firstBody: field.long(16),
  firstJoint: field.long(24),
  shaken: field.number("f64", 40),
  fading: field.number("f64", 48),
  parting: field.vector("f64", 56),
  topSpeeds: field.vector("f64", 232),
  ownGait: field.numbers("f64", 14, 256),
  rig: field.row(RigRow, 552),
  ride: field.row(RideRow, 4256),
  outlook: field.row(OutlookRow, 4368),
  shown: field.row(PoseRow, 4520),
  command: field.vector("f64", 6064),
  animation: field.row(AnimationRow, 6088),
  control: field.row(ControlRow, 9552),
  pose: field.row(PoseRow, 16128),
  poseBefore: field.row(PoseRow, 16548),
});
export interface ActorRow extends InstanceType<typeof ActorRow> {}

export const SpanRow = field.rowOf(16, {
  address: field.long(0),
  count: field.long(8),
});
export interface SpanRow extends InstanceType<typeof SpanRow> {}

export const MotionsRow = field.rowOf(200, {
  frames: field.row(SpanRow, 0),
  scales: field.numbers("f32", 27, 16),
  blocks: field.row(SpanRow, 128),
  branches: field.row(SpanRow, 144),
  trunks: field.row(SpanRow, 160),
  restFrame: field.long(176),
  prices: field.row(SpanRow, 184),
});
export interface MotionsRow extends InstanceType<typeof MotionsRow> {}

export const GridRow = field.rowOf(56, {
  ground: field.number("f64", 0),
  cornerX: field.number("f64", 8),
  cornerZ: field.number("f64", 16),
  cell: field.number("f64", 24),
  columns: field.long(32),
  rows: field.long(40),
  allSeen: field.flag(48),
});
export interface GridRow extends InstanceType<typeof GridRow> {}

export const WebActorRow = field.rowOf(18944, {
  actor: field.row(ActorRow, 0),
  motions: field.row(MotionsRow, 16968),
  grid: field.row(GridRow, 17168),
  uneven: field.flag(17224),
  rails: field.row(SpanRow, 17232),
  assist: field.number("f64", 17248),
  pivot: field.vector("f64", 17256),
  poses: field.numbers("f32", 224, 17280),
  velocities: field.numbers("f32", 192, 18176),
});
export interface WebActorRow extends InstanceType<typeof WebActorRow> {}

export const LayerRow = field.rowOf(72, {
  inputs: field.row(SpanRow, 0),
  rectified: field.flag(16),
  weights: field.row(SpanRow, 24),
  biases: field.row(SpanRow, 40),
  sums: field.row(SpanRow, 56),
});
export interface LayerRow extends InstanceType<typeof LayerRow> {}

export const FrameRow = field.rowOf(544, {
  rotations: field.numbers("f32", 88, 0),
  hips: field.vector("f32", 352),
  velocity: field.vector("f32", 364),
  acceleration: field.vector("f32", 376),
  turnRate: field.number("f32", 388),
  landings: field.numbers("f32", 6, 392),
  until: field.numbers("f32", 2, 416),
  features: field.numbers("f32", 27, 424),
  tags: field.number("u32", 532),
  remaining: field.number("i32", 536),
  contacts: field.numbers("u8", 2, 540),
});
export interface FrameRow extends InstanceType<typeof FrameRow> {}

export function place(body: WebActorRow, at: Vec, heading: number, frame: number): void {
  exported().place(body.at, at.x, at.y, at.z, heading, frame);
}

export function observe(body: WebActorRow, senses: SpanRow): void {
  exported().observe(body.at, senses.at);
}

export function runLayer(layer: LayerRow): void {
  exported().run_layer(layer.at);
}

export function decide(body: WebActorRow, outputs: SpanRow): void {
  exported().decide(body.at, outputs.at);
}

export function chooseGait(body: WebActorRow): void {
  exported().choose_gait(body.at);
}

export function balance(body: WebActorRow): void {
  exported().balance(body.at);
}

export function moveRoot(body: WebActorRow): void {
  exported().move_root(body.at);
}

export function poseBody(body: WebActorRow): void {
  exported().pose_body(body.at);
}

export function tiltFrame(body: WebActorRow, pivot: Vec, acceleration: Vec): void {
  exported().tilt_frame(body.at, pivot.x, pivot.y, pivot.z, acceleration.x, acceleration.y, acceleration.z);
}

export function findPivot(body: WebActorRow): void {
  exported().find_pivot(body.at);
}

export function show(body: WebActorRow): void {
  exported().show(body.at);
}

export function toRagdoll(body: WebActorRow): void {
  exported().to_ragdoll(body.at);
}

export function toAnimation(body: WebActorRow): void {
  exported().to_animation(body.at);
}

export function enter(body: WebActorRow, mode: number): void {
  exported().enter(body.at, mode);
}

export function wound(body: WebActorRow, segment: number, point: Vec, impulse: Vec, damage: number): number {
  return exported().wound(body.at, segment, point.x, point.y, point.z, impulse.x, impulse.y, impulse.z, damage);
}

export function snag(body: WebActorRow, side: number): void {
  exported().snag(body.at, side);
}
