// MP4 through the program ffmpeg, which reads raw frames from a pipe. It ends when that pipe does, so also when this
// process is killed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { RenderpipeError } from '../../core.js';
import type { Encoder, EncoderOptions } from './encoder.js';
import { OutputFile } from './output-file.js';

const MAX_LOG = 1000;

/** Quality 90 is 18, where x264's loss is hard to see, and 1 is 51, its worst. */
const rateFactorOf = (quality: number) => 18 + ((90 - quality) * 33) / 89;

function argumentsFor(path: string, { width, height, fps, quality }: EncoderOptions): string[] {
  const [right, bottom] = [width % 2, height % 2];
  const filters = [
    // Chroma is stored for 2x2 pixels, so an odd side gets its last row or column twice.
    ...(right || bottom
      ? [`pad=${width + right}:${height + bottom}`, `fillborders=right=${right}:bottom=${bottom}:mode=smear`]
      : []),
    // Left to itself, ffmpeg converts by BT.601, and players then assume BT.709.
    'scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp+bitexact',
    'format=yuv420p',
    // The pixels keep sRGB's curve. Tagged with that of BT.709, they would look washed out on Apple's systems.
    'setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1',
  ];
  return [
    ['-loglevel', 'error', '-xerror', '-y'],
    ['-f', 'rawvideo', '-pixel_format', 'rgb0', '-video_size', `${width}x${height}`],
    ['-framerate', String(fps), '-i', 'pipe:0'],
    ['-vf', filters.join(',')],
    ['-c:v', 'libx264', '-crf', rateFactorOf(quality).toFixed(1)],
    // x264's output depends on its number of threads and on the CPU, unless both are fixed.
    ['-threads', '4', '-x264-params', 'cpu-independent=1', '-fflags', '+bitexact', '-flags:v', '+bitexact'],
    // The index goes first, so that a page can play the file while it loads.
    ['-movflags', '+faststart+write_colr'],
    // With the prefix, no name is taken for an option or a protocol.
    ['-f', 'mp4', `file:${resolve(path)}`],
  ].flat();
}

export async function openMp4(path: string, options: EncoderOptions): Promise<Encoder> {
  // ffmpeg opens its output only once it has frames.
  await (await OutputFile.open(path)).finish();
  const ffmpeg = spawn('ffmpeg', argumentsFor(path, options), {
    stdio: ['pipe', 'ignore', 'pipe'],
    // Ctrl-C goes to the whole process group, and whether to finish the file then is the caller's choice.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  await once(ffmpeg, 'spawn').catch((cause: NodeJS.ErrnoException) => {
    const problem = cause.code === 'ENOENT' ? 'is not on the PATH' : `cannot be started (${cause.code})`;
    const message = `MP4 needs the program ffmpeg, which ${problem}. Install it, or use WebP or GIF.`;
    throw new RenderpipeError('RP_NO_FFMPEG', message, { cause });
  });

  let log = '';
  ffmpeg.stderr.setEncoding('utf8').on('data', (text: string) => {
    log = (log + text).slice(0, MAX_LOG);
  });
  // A write fails only when ffmpeg has ended, and its own words say more.
  ffmpeg.stdin.on('error', () => {});
  const closed = new Promise((done) => ffmpeg.once('close', done));
  let isCutShort = false;

  async function fail(): Promise<never> {
    await closed;
    const end = ffmpeg.signalCode ?? `status ${ffmpeg.exitCode}`;
    const words = log.trim().replace(/\s*\n\s*/g, '; ') || 'it gave no reason';
    throw new RenderpipeError(
      'RP_ENCODER_FAILED',
      `ffmpeg ended with ${end} before the MP4 was whole: ${words}.`,
    );
  }

  return {
    async add({ pixels }) {
      if (!(await new Promise((written) => ffmpeg.stdin.write(pixels, written)))) return;
      isCutShort = true;
      await fail();
    },
    async finish() {
      ffmpeg.stdin.end();
      await closed;
      if (ffmpeg.exitCode !== 0 || isCutShort) await fail();
    },
    async abort() {
      ffmpeg.kill('SIGKILL');
      await closed;
    },
  };
}
