import { defineCommand } from 'renderpipe';

export const own = defineCommand({ name: 'Own', run() {} });
