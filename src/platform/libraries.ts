// Native libraries that both a window and the Vulkan back end need to find.
import { type LibraryHandle, load } from 'koffi';

/** The places to try on macOS, where the dynamic linker searches neither of Homebrew's folders. */
export function withHomebrew(file: string): string[] {
  return ['', '/opt/homebrew/lib/', '/usr/local/lib/'].map((folder) => folder + file);
}

export function vulkanLoaderFiles(platform: string): string[] {
  if (platform === 'win32') return ['vulkan-1.dll'];
  return platform === 'darwin' ? withHomebrew('libvulkan.1.dylib') : ['libvulkan.so.1', 'libvulkan.so'];
}

/** Loads the first of the files that can be. If none can, it throws the first one's error. */
export function loadFirst(files: readonly string[]): LibraryHandle {
  let firstError: unknown;
  for (const file of files) {
    try {
      return load(file);
    } catch (error) {
      firstError ??= error;
    }
  }
  throw firstError;
}
