// Removes what only informs a compiler, where naga does not know it.
import {
  applyEdits,
  type Declaration,
  type Edit,
  endOfAttribute,
} from '../../../../rhi/wgsl/declarations.js';
import { ModuleScope } from '../../../../rhi/wgsl/module-scope.js';
import { replace } from './syntax.js';

/** The names that work, but that naga refuses in each directive. */
const UNKNOWN_TO_NAGA = new Map([
  ['enable', ['subgroups']],
  [
    'requires',
    [
      'subgroup_id',
      'subgroup_uniformity',
      'swizzle_assignment',
      'texture_and_sampler_let',
      'texture_formats_tier1',
      'uniform_buffer_standard_layout',
      'unrestricted_pointer_parameters',
    ],
  ],
]);

function withoutUnknownNames({ keyword, tokens, start, end }: Declaration): Edit[] {
  const unknown = UNKNOWN_TO_NAGA.get(keyword);
  if (!unknown || !tokens.some(({ text }) => unknown.includes(text))) return [];
  const names = tokens.slice(1).filter(({ text }) => ![',', ';', ...unknown].includes(text));
  return [{ start, end, text: names.map(({ text }) => `${keyword} ${text};`).join(' ') }];
}

/** naga takes `@diagnostic` before a function, but not on a statement. */
function withoutDiagnostics({ tokens }: Declaration): Edit[] {
  return tokens.flatMap(({ text }, index) =>
    text === '@' && tokens[index + 1]?.text === 'diagnostic' && tokens[index + 2]?.text === '('
      ? replace(tokens, [index, endOfAttribute(tokens, index)], '')
      : [],
  );
}

export function withoutDirectives(scope: ModuleScope): ModuleScope {
  const edits = scope.declarations.flatMap((each) =>
    each.keyword === 'fn' ? withoutDiagnostics(each) : withoutUnknownNames(each),
  );
  return edits.length > 0 ? new ModuleScope(applyEdits(scope.source, edits)) : scope;
}
