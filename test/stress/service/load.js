import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { colourOf, uploadOf } from './uploads.js';

const AT_A_TIME = 16;
const TOLERANCE = 8;

export async function startService() {
  const main = fileURLToPath(new URL('../../../examples/service/main.js', import.meta.url));
  const env = { ...process.env, PORT: '0' };
  const child = spawn(process.execPath, [main], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [line] = await once(child.stdout, 'data');
  return { child, url: String(line).trim() };
}

/** What is wrong with the answer to an upload, if anything. */
async function send(url, number) {
  const { body, code, hangsUp } = await uploadOf(number);
  const sent = request(url, { method: 'POST', headers: { 'Content-Length': body.length } }).end(body);
  if (hangsUp) {
    await once(sent, 'finish');
    sent.on('error', () => {}).destroy();
    return undefined;
  }
  const [response] = await once(sent, 'response');
  const answer = await buffer(response);
  if (response.statusCode !== (code ? 422 : 200)) return `status ${response.statusCode}: ${code ?? answer}`;
  if (code) return String(answer).startsWith(code) ? undefined : `not ${code}: ${answer}`;
  const middle = await sharp(answer).extract({ left: 256, top: 256, width: 1, height: 1 }).raw().toBuffer();
  const isOwn = colourOf(number).every((value, channel) => Math.abs(value - middle[channel]) <= TOLERANCE);
  return isOwn ? undefined : `the colour ${[...middle]}, not ${colourOf(number)}`;
}

/** Sends the uploads, and resolves to a line for each wrong answer. */
export async function load(url, count, onAnswer = () => {}) {
  const problems = [];
  let next = 0;
  const client = async () => {
    for (let number = next++; number < count; number = next++) {
      const problem = await send(url, number);
      if (problem) problems.push(`upload ${number} got ${problem}`);
      onAnswer();
    }
  };
  await Promise.all(Array.from({ length: AT_A_TIME }, client));
  return problems;
}
