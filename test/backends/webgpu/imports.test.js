import { readFileSync } from 'node:fs';
import { parseSync } from 'rolldown/utils';
import { expect, test } from 'vitest';

const dist = new URL('../../../dist/', import.meta.url).href;

test.each(['backends/webgpu/index.js', 'backends/webgpu/driver.js', 'window/index.js'])(
  '%s loads nothing of the Vulkan back end',
  (entry) => {
    const loaded = new Set([dist + entry]);
    for (const url of loaded) {
      for (const { source } of parseSync(url, readFileSync(new URL(url), 'utf8')).program.body)
        if (source?.value.startsWith('.')) loaded.add(new URL(source.value, url).href);
    }
    expect([...loaded].filter((url) => url.includes('vulkan', dist.length))).toEqual([]);
  },
);
