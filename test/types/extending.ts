// The layers and an application all add to the same two interfaces, and each one's members must survive.
import { defineSettings, type ErrorCode, type SettingName } from 'renderpipe';

const settings = defineSettings(({ flag }) => ({ 'game.fog': flag(true, 'live', 'Draw the fog.') }));

declare module 'renderpipe' {
  interface SettingsTable extends Readonly<typeof settings> {}
  interface ErrorCodes {
    RP_GAME_OVER: true;
  }
}

export const names: SettingName[] = ['workers', 'pipeMode', 'vulkan.validate', 'scene.skin', 'game.fog'];
export const codes: ErrorCode[] = [
  'RP_THREAD_FAILED',
  'RP_UNKNOWN_ANIMATION',
  'RP_BAD_MODEL',
  'RP_GAME_OVER',
];

// @ts-expect-error There is no such setting.
export const misspelt: SettingName = 'game.frog';
