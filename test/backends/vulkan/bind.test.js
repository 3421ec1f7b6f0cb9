import { pointer, proto, register, unregister } from 'koffi';
import { expect, onTestFinished, test, vi } from 'vitest';
// From the source, since Node loads dist/ itself and would not see the spy.
import { bind } from '../../../src/backends/vulkan/api/bind.ts';
import { f32, u32 } from '../../../src/backends/vulkan/api/parameters.ts';

vi.mock('koffi', async (importOriginal) => {
  const koffi = await importOriginal();
  return { ...koffi, proto: vi.fn(koffi.proto) };
});

test('commands of one signature share a native type, which is never freed, and still reach their own functions', () => {
  const calls = [];
  const native = (name, result, type) => {
    const record = (value) => {
      calls.push([name, value]);
      return 0;
    };
    const callback = register(record, pointer(proto(result, [type])));
    onTestFinished(() => unregister(callback));
    return callback;
  };
  const functions = {
    first: native('first', 'void', 'uint32_t'),
    twin: native('twin', 'void', 'uint32_t'),
    float: native('float', 'void', 'float'),
    status: native('status', 'int32_t', 'uint32_t'),
  };
  proto.mockClear();

  const api = bind(
    {
      first: { returns: 'nothing', parameters: [u32] },
      twin: { returns: 'nothing', parameters: [u32] },
      float: { returns: 'nothing', parameters: [f32] },
      status: { returns: 'status', parameters: [u32] },
    },
    (name) => functions[name],
  );

  expect(proto).toHaveBeenCalledTimes(3);
  expect([api.first(1), api.twin(2), api.float(0.5), api.status(3)]).toEqual([
    undefined,
    undefined,
    undefined,
    0,
  ]);
  expect(calls).toEqual(Object.entries({ first: 1, twin: 2, float: 0.5, status: 3 }));
});
