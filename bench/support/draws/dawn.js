// The peer of draws-dawn, as a child process. It answers a number of draws with the time of that frame.
import { prepareDraws } from '../gpu/draws.js';

const { timeFrame, name } = await prepareDraws('webgpu');
process.on('message', async (draws) => process.send(await timeFrame(draws)));
process.on('disconnect', () => process.exit());
process.send(name);
