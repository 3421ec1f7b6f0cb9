// The RHI's spans in a trace.
import { defineSpan } from '../trace/spans.js';

export const recordSpan = defineSpan('rhi', 'Record');
export const primarySpan = defineSpan('rhi', 'Translate primary');
export const secondarySpan = defineSpan('rhi', 'Translate secondary');
export const createSpan = defineSpan('rhi', 'Create');
export const submitSpan = defineSpan('rhi', 'Submit');
export const presentSpan = defineSpan('rhi', 'Present');
