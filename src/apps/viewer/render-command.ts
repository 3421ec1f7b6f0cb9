// The `renderpipe render` command that draws what the viewer shows.
import type { Camera, Vector3 } from '../../scene/index.js';
import type { PictureSize } from '../../studio/api.js';
import { toVector } from '../../studio/boxes.js';
import { chooseClips } from '../../studio/choices.js';
import { turnCameraBack, UPRIGHTS } from '../../studio/upright.js';
import { flagOf } from '../flag-names.js';
import type { Contents } from './contents.js';
import type { ViewerFlags } from './manifest.js';

export type Shell = 'sh' | 'PowerShell';

/** What changes from frame to frame. */
export interface Shot {
  readonly size: PictureSize;
  readonly time: number;
  readonly movedCamera: Camera | undefined;
  /** In degrees. */
  readonly lightRotation: number;
}

/** The command leaves these out. */
const DEFAULTS: Record<string, unknown> = {
  samples: 4,
  view: 'lit',
  copies: 1,
  environmentRotation: 0,
  exposure: 1,
  toneMapping: 'neutral',
  shadow: 'soft',
  orthographic: false,
  up: 'y',
};

/** PowerShell also takes a comma for an operator, and typographers' quotes for quotes. */
function quoteFor(shell: Shell, word: string): string {
  if (shell === 'sh') return /^[\w./,:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return /^(--[a-z-]+|-o|[a-z][\w./-]*)$/i.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
}

const hexOf = (color: Vector3): string =>
  `#${color
    .map((part) =>
      Math.round(part * 255)
        .toString(16)
        .padStart(2, '0'),
    )
    .join('')}`;

/** In the model's own axes, and to a small part of a pixel. */
function flagsOfCamera(camera: Camera, up: ViewerFlags['up'] = 'y'): Partial<ViewerFlags> {
  const { eye, target, fov, halfHeight } = turnCameraBack(UPRIGHTS[up], camera);
  const distance = Math.hypot(...eye.map((value, axis) => value - target[axis]));
  const seen = halfHeight ?? distance * Math.tan(((fov as number) * Math.PI) / 360);
  const decimals = Math.min(Math.max(Math.ceil(4 - Math.log10(Math.min(seen, distance))), 0), 100);
  const rounded = (point: Vector3) => toVector(point.map((value) => Number(value.toFixed(decimals))));
  const short = (value: number | undefined) => value && Number(value.toPrecision(6));
  return { eye: rounded(eye), target: rounded(target), fov: short(fov), halfHeight: short(halfHeight) };
}

/** The name under which the page saves the picture, and the command writes it. */
export function pictureNameOf({ models }: Contents): string {
  const { entry, path = 'demo' } = models[0]?.source ?? {};
  const stem = (entry ?? path).replace(/.*[/\\]|\.\w+$/gs, '');
  // `render` reads % and braces in the output's name as fields. The model's own name may be that of its texture.
  return `${stem.replace(/[^\p{L}\p{N}\p{M}_]+/gu, '-').replace(/^-|-$/g, '') || 'model'}-view.png`;
}

export function renderCommandOf(contents: Contents, shot: Shot, shell: Shell): string {
  const { models, panorama, flags } = contents;
  const { size, time, movedCamera, lightRotation } = shot;
  const { camera, orbit, margin, orthographic, halfHeight, fov, eye, target, background, up } = flags;
  const placing = { orbit, margin, orthographic, halfHeight, fov, eye, target };
  const isDemo = models.length === 0;
  const subjects = models.map(({ model }) => model);
  const hasClip = isDemo || chooseClips(subjects, flags.animation).some((clip) => clip !== null);
  const options = {
    root: models.find(({ root }) => root !== undefined)?.root,
    entry: models[0]?.source.entry,
    size: `${size.width}x${size.height}`,
    animation: flags.animation,
    time: hasClip ? time : undefined,
    variant: flags.variant,
    copies: flags.copies,
    up,
    ...(movedCamera ? flagsOfCamera(movedCamera, up) : camera === undefined ? placing : { camera }),
    environment: panorama?.source.path,
    // With `--eye` the studio's lamps no longer turn with the first view, so the command turns them itself.
    environmentRotation: movedCamera ? lightRotation : flags.environmentRotation,
    background: typeof background === 'object' ? hexOf(background) : background,
    exposure: flags.exposure,
    toneMapping: flags.toneMapping,
    shadow: flags.shadow,
    view: flags.view,
    samples: flags.samples,
  };
  const defaults: typeof DEFAULTS = { ...DEFAULTS, ...(isDemo && { copies: undefined }) };
  const words = [
    ...models.map(({ source }) => source.path.replace(/^-/, './-')),
    ...Object.entries(options)
      .filter(([name, value]) => value !== undefined && value !== defaults[name])
      .flatMap(([name, value]) => (value === true ? flagOf(name) : [flagOf(name), String(value)])),
    '-o',
    pictureNameOf(contents),
  ];
  return ['renderpipe render', ...words.map((word) => quoteFor(shell, word))].join(' ');
}
